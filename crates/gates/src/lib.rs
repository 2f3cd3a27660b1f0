//! The checks made on a diff.
