//! Repositories, pooled worktrees and merges, through the git CLI.
