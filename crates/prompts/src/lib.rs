//! Prompt templates and the parsing of answers.
