//! Where the money and the time went.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::TaskId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Stats {
    pub total: Spending,
    /// The dearest first, in each list.
    pub by_task: Vec<TaskSpending>,
    pub by_role: Vec<NamedSpending>,
    pub by_model: Vec<NamedSpending>,
    /// By calendar day, as `2027-01-31`, oldest first.
    pub by_day: Vec<NamedSpending>,
    /// Tasks that landed a change of their own.
    pub landed: u32,
    /// Those of them that no gate, review or person ever sent back.
    pub landed_first_pass: u32,
    pub first_pass_rate: Option<f64>,
    /// Each gate and review, and `person`. The one that rejects most comes first.
    pub rejections: Vec<Rejections>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spending {
    pub runs: u32,
    pub duration_ms: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Of the runs whose cost is known. `null` if there is none.
    pub cost_usd: Option<f64>,
    pub runs_of_unknown_cost: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TaskSpending {
    pub id: TaskId,
    pub title: String,
    #[serde(flatten)]
    pub spending: Spending,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NamedSpending {
    /// `null` for runs whose model is not known.
    pub name: Option<String>,
    #[serde(flatten)]
    pub spending: Spending,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rejections {
    pub by: String,
    pub judged: u32,
    pub rejected: u32,
}
