//! The files a task has declared it may touch.

use globset::{Glob, GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Message, message};

/// File names that package managers write. They are always in scope and never count toward size.
pub const LOCK_FILES: &[&str] = &[
    "Cargo.lock",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "bun.lockb",
    "deno.lock",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "Gemfile.lock",
    "composer.lock",
    "go.sum",
    "mix.lock",
    "pubspec.lock",
    "Podfile.lock",
    "Package.resolved",
    "packages.lock.json",
    "gradle.lockfile",
    "flake.lock",
];

pub fn is_lock_file(path: &str) -> bool {
    LOCK_FILES.contains(&path.rsplit('/').next().unwrap_or(path))
}

const WILDCARDS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// Globs relative to the repository's root. `*` stays within a folder, `**` crosses folders, and a folder's
/// name covers all that is in it. An empty scope declares nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Scope(Vec<String>);

impl Scope {
    pub fn parse(patterns: &[String]) -> Result<Self, Message> {
        let normalise = |given: &String| {
            let pattern = match given.trim().trim_start_matches("./").trim_end_matches('/') {
                "." => "**",
                pattern => pattern,
            };
            if pattern.is_empty() || pattern.starts_with('/') || pattern.split('/').any(|part| part == "..") {
                return Err(message!("invalid.scope_outside", glob = given));
            }
            glob(pattern)
                .map_err(|error| message!("invalid.scope_glob", glob = given, cause = error.kind()))?;
            Ok(pattern.to_owned())
        };
        patterns.iter().map(normalise).collect::<Result<_, _>>().map(Self)
    }

    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns a test for whether a path is covered. Build it once for many paths.
    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let mut set = GlobSetBuilder::new();
        for pattern in &self.0 {
            // Brackets are also ordinary in file names, as in `app/[id]/page.tsx`.
            let literal_brackets = pattern.replace('[', "\\[").replace(']', "\\]");
            for form in [pattern, &literal_brackets] {
                let (file, folder) = (glob(form), glob(&format!("{form}/**")));
                for glob in file.into_iter().chain(folder.into_iter().filter(|_| may_name_folder(form))) {
                    set.add(glob);
                }
            }
        }
        let set = set.build().unwrap_or_else(|_| GlobSet::empty());
        move |path| set.is_match(path)
    }

    /// Whether every path in the other is in this one too. It may say no for globs that only amount to that.
    pub fn contains(&self, other: &Self) -> bool {
        let covers = self.matcher();
        // Read as a path, `**` would pass for one name.
        let is_inside = |glob: &String| covers(&glob.replace("**", "*/*/*")) && covers(glob);
        other.0.iter().all(|glob| self.0.contains(glob) || is_inside(glob))
    }

    /// Whether some path could be in both. It may say yes for exotic globs that are disjoint, never no for
    /// ones that are not.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|ours| other.0.iter().any(|theirs| patterns_overlap(ours, theirs)))
    }
}

fn glob(pattern: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(pattern).literal_separator(true).build()
}

fn patterns_overlap(ours: &str, theirs: &str) -> bool {
    let crosses_folders = |part: &str| part == "**" || part.matches('{').count() != part.matches('}').count();
    for (a, b) in ours.split('/').zip(theirs.split('/')) {
        if crosses_folders(a) || crosses_folders(b) {
            return endings_agree(ours, theirs);
        }
        if !names_overlap(a, b) {
            return false;
        }
    }
    let (our_depth, their_depth) = (ours.split('/').count(), theirs.split('/').count());
    let shorter = if our_depth < their_depth { ours } else { theirs };
    our_depth == their_depth || may_name_folder(shorter)
}

fn may_name_folder(pattern: &str) -> bool {
    !pattern.rsplit('/').next().is_some_and(|last| last.contains('*'))
}

/// `**/*.rs` and `**/*.md` share no file, and `**/*.rs` is taken to share none with `README.md`.
fn endings_agree(ours: &str, theirs: &str) -> bool {
    let file_name = |pattern: &'_ str| -> Option<String> {
        let last = pattern.rsplit('/').next()?;
        let has_extension = last.rfind('.').is_some_and(|dot| dot > 0) && !last.ends_with('}');
        has_extension.then(|| last.to_owned())
    };
    file_name(ours).zip(file_name(theirs)).is_none_or(|(a, b)| names_overlap(&a, &b))
}

fn names_overlap(a: &str, b: &str) -> bool {
    if !a.contains(WILDCARDS) && !b.contains(WILDCARDS) {
        return a == b;
    }
    fn ends(name: &str) -> (&str, &str) {
        (name.split(WILDCARDS).next().unwrap_or(""), name.rsplit(WILDCARDS).next().unwrap_or(""))
    }
    let ((a_start, a_end), (b_start, b_end)) = (ends(a), ends(b));
    (a_start.starts_with(b_start) || b_start.starts_with(a_start))
        && (a_end.ends_with(b_end) || b_end.ends_with(a_end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(pattern: &str) -> Scope {
        Scope::parse(&[pattern.to_owned()]).unwrap()
    }

    #[test]
    fn a_star_stays_in_its_folder_and_a_folder_covers_its_contents() {
        for (pattern, path, covered) in [
            ("src/*.rs", "src/a.rs", true),
            ("src/*.rs", "src/deep/a.rs", false),
            ("src/*", "src/deep/a.rs", false),
            ("src/**", "src/deep/a.rs", true),
            ("./src/", "src/deep/a.rs", true),
            ("src", "srcs/a.rs", false),
            ("app/[id]/page.tsx", "app/[id]/page.tsx", true),
            (".", "a/b", true),
        ] {
            assert_eq!(scope(pattern).matcher()(path), covered, "{pattern} on {path}");
        }
    }

    #[test]
    fn scopes_overlap_when_a_path_could_be_in_both() {
        for (a, b, overlap) in [
            ("src/a.rs", "src/a.rs", true),
            ("src/a.rs", "src/b.rs", false),
            ("src", "src/a.rs", true),
            ("src/**", "src/deep/a.rs", true),
            ("src/**", "docs/**", false),
            ("src/*.rs", "src/a*", true),
            ("src/*.rs", "src/*.md", false),
            ("src/*.rs", "src/deep/a.rs", false),
            ("**/*.rs", "**/*.md", false),
            ("**/*.rs", "src", true),
            ("**/*.rs", "README.md", false),
            ("{src/a,lib}/x.rs", "lib/x.rs", true),
        ] {
            assert_eq!(scope(a).overlaps(&scope(b)), overlap, "{a} and {b}");
            assert_eq!(scope(b).overlaps(&scope(a)), overlap, "{b} and {a}");
        }
    }

    #[test]
    fn a_scope_cannot_leave_the_repository_or_be_malformed() {
        for pattern in ["/etc/**", "../other", "", "src/{a"] {
            assert!(Scope::parse(&[pattern.to_owned()]).is_err(), "{pattern}");
        }
    }
}
