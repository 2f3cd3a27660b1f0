import dagre from "@dagrejs/dagre";
import { useId, useMemo, type ReactNode } from "react";

const NODE = { width: 208, height: 82 };

interface GraphNode {
  id: string | number;
  /** What must land first. Ids that are not in the graph are left out. */
  deps: (string | number)[];
  content: ReactNode;
}

type Point = { x: number; y: number };
type Edge = { v: string; w: string };

function layOut(shape: [string, string[]][]) {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: "LR",
    nodesep: 14,
    ranksep: 48,
    marginx: 3,
    marginy: 3,
  });
  for (const [id] of shape) graph.setNode(id, { ...NODE });
  for (const [id, deps] of shape)
    deps.filter((dep) => graph.hasNode(dep)).forEach((dep) => graph.setEdge(dep, id, {}));
  dagre.layout(graph);
  const route = (edge: Edge) => (graph.edge(edge) as { points: Point[] }).points;
  // The layout's own bounds leave out edges that pass above or below every node.
  const { width, height } = graph.graph() as { width: number; height: number };
  const heights = graph.edges().flatMap((edge) => route(edge).map(({ y }) => y));
  const [top, bottom] = [Math.min(0, ...heights), Math.max(height, ...heights)];
  const shifted = ({ x, y }: Point) => ({ x, y: y - top });
  const place = (id: string) => shifted(graph.node(id) as Point);
  const curve = (edge: Edge) => {
    const [from, to] = [place(edge.v), place(edge.w)];
    const bends = route(edge).slice(2, -2).map(shifted);
    let last = { x: from.x + NODE.width / 2, y: from.y };
    let path = `M${last.x},${last.y}`;
    // A long edge passes each column it skips at the height that was kept free for it.
    const passes = bends.filter((_, index) => index % 2 === 0);
    for (const next of [...passes, to]) {
      const [x, middle] = [next.x - NODE.width / 2, (last.x + next.x - NODE.width / 2) / 2];
      path += `C${middle},${last.y} ${middle},${next.y} ${x},${next.y}`;
      last = { x: next === to ? x : x + NODE.width, y: next.y };
      path += `H${last.x}`;
    }
    return path;
  };
  return { size: { width, height: bottom - top }, place, edges: graph.edges().map(curve) };
}

/** Dependencies, from left to right. */
export function Graph({ label, nodes }: { label: string; nodes: GraphNode[] }) {
  const shape = JSON.stringify(nodes.map(({ id, deps }) => [String(id), deps.map(String)]));
  const { size, place, edges } = useMemo(() => layOut(JSON.parse(shape) as [string, string[]][]), [shape]);
  const arrow = useId();
  return (
    <div className="graph" role="group" aria-label={label} tabIndex={0}>
      <div style={size}>
        <svg style={size} aria-hidden>
          <marker id={arrow} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5">
            <path d="M0,0L8,4L0,8z" />
          </marker>
          {edges.map((path, index) => (
            <path key={index} className="edge" d={path} markerEnd={`url(#${arrow})`} />
          ))}
        </svg>
        {nodes.map(({ id, content }) => {
          const { x, y } = place(String(id));
          return (
            <div
              key={id}
              className="node"
              style={{ ...NODE, left: x - NODE.width / 2, top: y - NODE.height / 2 }}
            >
              {content}
            </div>
          );
        })}
      </div>
    </div>
  );
}
