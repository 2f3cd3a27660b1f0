//! Columns that line up, whatever the script.

use console::{Term, measure_text_width, truncate_str};

use super::style::{dim, lines};

const GAP: usize = 2;
/// Every status fits in this.
const NARROWEST_CUT: usize = 15;

#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
}

struct Cell {
    text: String,
    width: usize,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { width: measure_text_width(&text), text }
    }
}

impl Table {
    pub fn headed(headings: impl IntoIterator<Item = String>) -> Self {
        Self { rows: vec![headings.into_iter().map(|heading| dim(heading.to_uppercase()).into()).collect()] }
    }

    /// Each cell is inert, and on one line.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().map(Cell::from).collect());
    }

    /// A label and its value, if it has one.
    pub fn fact(&mut self, label: String, value: Option<String>) {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            self.row([dim(label), value]);
        }
    }

    /// Nothing is cut.
    pub fn whole(&self) -> String {
        self.within(usize::MAX)
    }

    /// On a terminal, the widest columns are cut so that each row fits a line, even when indented. If that is not
    /// enough, the row's end is cut.
    pub fn fitted(&self) -> String {
        self.within(
            Term::stdout()
                .size_checked()
                .map_or(usize::MAX, |(_, columns)| usize::from(columns).saturating_sub(GAP)),
        )
    }

    fn within(&self, room: usize) -> String {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, cell) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            widths[column] = widths[column].max(cell.width);
        }
        let excess =
            widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(room.saturating_add(GAP));
        for _ in 0..excess {
            match widths.iter_mut().max() {
                Some(widest) if *widest > NARROWEST_CUT => *widest -= 1,
                _ => break,
            }
        }
        let line = |row: &Vec<Cell>| {
            let mut text = String::new();
            for (cell, &width) in row.iter().zip(&widths) {
                let cut = (cell.width > width)
                    .then(|| Cell::from(truncate_str(&cell.text, width, "…").into_owned()));
                let cell = cut.as_ref().unwrap_or(cell);
                text.push_str(&cell.text);
                text.push_str(&" ".repeat((width + GAP).saturating_sub(cell.width)));
            }
            text.truncate(text.trim_end_matches(' ').len());
            if excess == 0 { text } else { truncate_str(&text, room, "…").into_owned() }
        };
        lines(self.rows.iter().map(line))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        let mut table = Table::default();
        table.row(["修复日期解析器的闰年错误并补上测试", "a"].map(String::from));
        table.row(["fix", "b"].map(String::from));
        table
    }

    #[test]
    fn wide_characters_line_up() {
        assert_eq!(table().whole(), format!("修复日期解析器的闰年错误并补上测试  a\n{:34}  b", "fix"));
    }

    #[test]
    fn the_widest_column_gives_way() {
        assert_eq!(table().within(24), format!("修复日期解析器的闰年…  a\n{:21}  b", "fix"));
    }
}
