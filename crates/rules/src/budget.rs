//! What runs cost, and what is left to spend.

use crate::{
    DailySpend, Message, Project, ProjectId, Settings, State, Task, Timestamp, Turn, Usage, Work, message,
};

fn dollars(usd: f64) -> String {
    // A small sum must not read as nothing.
    if usd > 0.0 && usd < 0.01 { format!("${usd:.3}") } else { format!("${usd:.2}") }
}

impl Task {
    fn budget_left(&self, settings: &Settings) -> Option<f64> {
        settings.task_budget_usd.map(|budget| budget - self.spent.cost_usd.unwrap_or(0.0))
    }

    pub(crate) fn over_budget(&self, settings: &Settings) -> Option<Message> {
        let budget = settings.task_budget_usd.filter(|_| self.budget_left(settings) <= Some(0.0))?;
        let spent = dollars(self.spent.cost_usd.unwrap_or(0.0));
        Some(message!("parked.task_budget", id = self.id, spent = spent, budget = dollars(budget)))
    }
}

impl State {
    fn daily_budget_left(&self, project: &Project, now: Timestamp) -> Option<f64> {
        project.settings.daily_budget_usd.map(|budget| budget - project.spend.on(self.day(now)))
    }

    pub(crate) fn over_daily_budget(&self, project: &Project, now: Timestamp) -> Option<Message> {
        let budget = project
            .settings
            .daily_budget_usd
            .filter(|_| self.daily_budget_left(project, now) <= Some(0.0))?;
        let (spent, time) = (dollars(project.spend.usd), self.next_midnight(now));
        Some(message!("waiting.daily_budget", spent = spent, budget = dollars(budget), time = time))
    }

    /// The most that the task's next run may cost.
    pub(crate) fn run_budget(&self, task: &Task, now: Timestamp) -> Option<f64> {
        let project = self.project(task.project);
        task.budget_left(&project.settings)
            .into_iter()
            .chain(self.daily_budget_left(project, now))
            .reduce(f64::min)
    }
}

impl Turn<'_> {
    pub(crate) fn charge(&mut self, id: ProjectId, usage: Usage) {
        let Some(cost) = usage.cost_usd else { return };
        let day = self.state.day(self.now);
        let project = self.project(id);
        let was_over = self.state.over_daily_budget(project, self.now).is_some();
        self.project_mut(id).spend = DailySpend { day, usd: project.spend.on(day) + cost };
        if let Some(over) = self.state.over_daily_budget(self.project(id), self.now).filter(|_| !was_over) {
            self.notify(id, None, over);
            // Each run under way was allowed all that was left when it began.
            self.stop(|effect| effect.project == id && matches!(effect.work, Work::Run(_)));
        }
    }
}
