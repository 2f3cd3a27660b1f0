//! The single writer, its effects and recovery.
