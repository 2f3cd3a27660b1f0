//! What a run may touch, enforced by the operating system.
