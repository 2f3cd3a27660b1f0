//! Wire types and the client of the HTTP API.
