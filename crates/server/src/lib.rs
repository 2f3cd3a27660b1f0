//! HTTP routes and authentication.
