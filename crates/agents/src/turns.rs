//! Counts the model's turns for an agent that has no cap of its own and does not mark them.

#[derive(Default)]
pub(crate) struct Turns {
    count: u64,
    tool_just_started: bool,
}

impl Turns {
    /// Tools that start together came from the same turn.
    pub fn tool_started(&mut self) {
        self.count += u64::from(!self.tool_just_started);
        self.tool_just_started = true;
    }

    pub fn tool_ended(&mut self) {
        self.tool_just_started = false;
    }

    pub fn exceed(&self, cap: u32) -> bool {
        self.count > u64::from(cap)
    }
}
