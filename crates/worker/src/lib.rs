//! Jobs, their outboxes and process supervision.
