//! A model of git. A tree is a set of edits, so a merge is a union.

use std::collections::{BTreeMap, BTreeSet};

use maestro_rules::{CommitId, TreeId};

pub type Tree = BTreeSet<usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quality {
    /// Puts right all that is wrong in the tree it is made in.
    Mending,
    Harmless,
    Red,
    /// Green alone, and red beside another like it.
    Clashing,
    Leaking,
}

struct Edit {
    file: u32,
    quality: Quality,
    made_in: Tree,
}

#[derive(Default)]
struct Commit {
    tree: Tree,
    first_parent: usize,
    /// Itself included.
    ancestors: BTreeSet<usize>,
}

pub struct Repository {
    edits: Vec<Edit>,
    commits: Vec<Commit>,
    /// Each tree's first commit, which names it.
    trees: BTreeMap<Tree, usize>,
    pub target: usize,
}

pub fn commit_id(commit: usize) -> CommitId {
    CommitId::new(format!("{commit:06}"))
}

pub fn number(commit: &CommitId) -> usize {
    commit.as_str().parse().expect("a commit of the model")
}

impl Default for Repository {
    fn default() -> Self {
        let mut repository =
            Self { edits: Vec::new(), commits: Vec::new(), trees: BTreeMap::new(), target: 0 };
        repository.commit(&[], &Tree::new());
        repository
    }
}

impl Repository {
    pub fn tree(&self, commit: usize) -> &Tree {
        &self.commits[commit].tree
    }

    pub fn tree_id(&self, commit: usize) -> TreeId {
        TreeId::new(self.trees[self.tree(commit)].to_string())
    }

    pub fn edit(&mut self, made_in: Tree, file: u32, quality: Quality) -> usize {
        self.edits.push(Edit { file, quality, made_in });
        self.edits.len() - 1
    }

    pub fn commit(&mut self, parents: &[usize], edits: &Tree) -> usize {
        let id = self.commits.len();
        let mut commit = Commit { tree: edits.clone(), ancestors: [id].into(), ..Commit::default() };
        for &parent in parents.iter().rev() {
            commit.tree.extend(self.tree(parent));
            commit.ancestors.extend(&self.commits[parent].ancestors);
            commit.first_parent = parent;
        }
        self.trees.entry(commit.tree.clone()).or_insert(id);
        self.commits.push(commit);
        id
    }

    pub fn commit_on(&mut self, parent: usize, file: u32, quality: Quality) -> usize {
        let edit = self.edit(self.tree(parent).clone(), file, quality);
        self.commit(&[parent], &[edit].into())
    }

    pub fn contains(&self, commit: usize, ancestor: usize) -> bool {
        self.commits[commit].ancestors.contains(&ancestor)
    }

    /// Where the commit last met the target.
    pub fn base(&self, commit: usize) -> usize {
        let mut line = std::iter::successors(Some(self.target), |&at| Some(self.commits[at].first_parent));
        line.find(|&at| self.contains(commit, at)).expect("the first commit")
    }

    /// The files that `commit` has edits to and `other` has not.
    pub fn files(&self, commit: usize, other: usize) -> BTreeSet<u32> {
        self.tree(commit).difference(self.tree(other)).map(|&edit| self.edits[edit].file).collect()
    }

    pub fn conflicts(&self, ours: usize, theirs: usize) -> Vec<String> {
        self.files(ours, theirs).intersection(&self.files(theirs, ours)).map(u32::to_string).collect()
    }

    fn unmended(&self, commit: usize, quality: Quality) -> impl Iterator<Item = usize> {
        let of = move |quality| {
            self.tree(commit).iter().copied().filter(move |&at| self.edits[at].quality == quality)
        };
        of(quality).filter(move |flaw| !of(Quality::Mending).any(|at| self.edits[at].made_in.contains(flaw)))
    }

    pub fn is_red(&self, commit: usize) -> bool {
        self.unmended(commit, Quality::Red).count() > 0
            || self.unmended(commit, Quality::Clashing).count() > 1
    }

    pub fn adds_secret(&self, commit: usize, base: usize) -> bool {
        self.unmended(commit, Quality::Leaking).any(|edit| !self.tree(base).contains(&edit))
    }
}
