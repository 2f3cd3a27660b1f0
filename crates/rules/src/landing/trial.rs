//! Running the project's commands on a tree in a clean slot, and remembering what they found.

use std::time::Duration;

use crate::attempt::{next_command, record_try};
use crate::{
    CommandOrder, CommitId, GateResult, Hold, ProjectId, Purpose, SlotId, SlotState, Stage, TaskId, TreeId,
    TreeResult, Trial, Turn, What, Work,
};

const RESULTS_KEPT: usize = 128;
/// The cause of a red target may lie outside the repository, and pass.
const RED_TRUSTED_FOR: Duration = Duration::from_secs(10 * 60);

impl Turn<'_> {
    /// Sees to it that the tree is tested, now or in a later turn.
    pub(super) fn want_trial(&mut self, id: ProjectId, commit: &CommitId, tree: &TreeId, purpose: Purpose) {
        if purpose == Purpose::Landing {
            self.stop_trials(id, |trial| trial.tree != *tree && trial.purpose != Purpose::Baseline);
        }
        let project = self.project(id);
        let queue = &project.queue;
        if let Some(at) = queue.trials.iter().position(|trial| trial.tree == *tree) {
            if queue.trials[at].purpose == Purpose::Ahead && purpose != Purpose::Ahead {
                self.project_mut(id).queue.trials[at].purpose = purpose;
            }
            return;
        }
        // One of a kind at a time. A trial that is being stopped leaves its warm slot to this one.
        let is_baseline = |purpose| purpose == Purpose::Baseline;
        let must_wait = queue.trials.iter().any(|trial| is_baseline(trial.purpose) == is_baseline(purpose));
        let is_pointless = purpose == Purpose::Ahead && queue.result(tree).is_some();
        let first = next_command(&project.settings, &[]).filter(|_| !must_wait && !is_pointless);
        let Some(gate) = first.filter(|_| project.pool.has_clean_room()) else { return };
        let gates = queue.result(tree).and_then(|result| result.red.clone()).into_iter().collect();
        let started_at = self.now;
        let project = self.project_mut(id);
        let slot = project.pool.take(true);
        project.queue.trials.push(Trial { tree: tree.clone(), slot, purpose, started_at, gates });
        let order = CommandOrder { checkout: Some(commit.clone()), ..self.command_order(id, slot, gate) };
        self.start_command(id, None, order);
    }

    /// How long a trial with this task in it is likely to take.
    pub(super) fn expected_trial(&self, id: TaskId) -> Duration {
        let task = self.task(id);
        let own_gates = task.detail.attempt.iter().flat_map(|attempt| &attempt.gates);
        let own_ms: u64 = own_gates.map(|result| result.duration_ms).sum();
        Duration::from_millis(own_ms.max(self.project(task.project).queue.trial_ms))
    }

    pub(super) fn stop_trials(&mut self, id: ProjectId, unwanted: impl Fn(&Trial) -> bool) {
        let trials = self.project(id).queue.trials.iter();
        let slots: Vec<SlotId> = trials.filter(|trial| unwanted(trial)).map(|trial| trial.slot).collect();
        self.stop(|effect| {
            effect.project == id
                && matches!(&effect.work, Work::Command(order) if slots.contains(&order.slot))
        });
    }

    /// `None` is for a trial that was stopped.
    pub(crate) fn trial_command_ended(&mut self, id: ProjectId, slot: SlotId, result: Option<GateResult>) {
        let (now, order) =
            (self.now, self.project(id).queue.results.iter().map(|r| r.order).max().unwrap_or(0) + 1);
        let project = self.project_mut(id);
        let Some(at) = project.queue.trials.iter().position(|trial| trial.slot == slot) else { return };
        let gates = &mut project.queue.trials[at].gates;
        let result = result.map(|result| record_try(gates, result));
        let next =
            next_command(&project.settings, gates).filter(|_| result.as_ref().is_some_and(|r| !r.is_red()));
        if let Some(result) = result.clone() {
            self.emit(id, None, What::GateEnded { result });
        }
        if let Some(gate) = next {
            return self.start_command(id, None, self.command_order(id, slot, gate));
        }

        let project = self.project_mut(id);
        project.pool.set(slot, SlotState::Free);
        let queue = &mut project.queue;
        let trial = queue.trials.remove(at);
        if result.is_none() && trial.purpose == Purpose::Ahead {
            queue.tested_ahead = None;
        }
        // A red found ahead may be hours old by the approval, so nobody is blamed on it.
        let Some(last) = result.filter(|last| !last.is_red() || trial.purpose != Purpose::Ahead) else {
            return;
        };
        let earlier = queue
            .results
            .iter()
            .position(|result| result.tree == trial.tree)
            .map(|at| queue.results.remove(at));
        let earlier_red =
            earlier.and_then(|earlier| Some((earlier.order, earlier.red?.tries))).filter(|_| last.is_red());
        let (order, tries) = earlier_red.map_or((order, 1), |(order, tries)| (order, tries + 1));
        let red = last.is_red().then_some(GateResult { tries, ..last });
        if red.is_none() {
            queue.trial_ms = now.since(trial.started_at).as_millis() as u64;
        }
        queue.results.push(TreeResult { tree: trial.tree, order, at: now, red });
        queue.results.drain(..queue.results.len().saturating_sub(RESULTS_KEPT));
    }

    /// The settings changed, so nothing that was found holds.
    pub(crate) fn forget_results(&mut self, id: ProjectId) {
        self.stop_trials(id, |_| true);
        let queue = &mut self.project_mut(id).queue;
        queue.results.clear();
        queue.tested_ahead = None;
        for entry in &mut queue.entries {
            entry.hold.take_if(|hold| matches!(hold, Hold::TargetRed { .. }));
        }
    }

    /// Sends back each task whose command is red, once it is known whether the target fails it too.
    pub(crate) fn tend_baselines(&mut self, id: ProjectId) {
        let waiting = self.state.unfinished(id).filter(|task| task.stage == Some(Stage::Baseline));
        for task in waiting.map(|task| task.id).collect::<Vec<TaskId>>() {
            let project = self.project(id);
            let Some(attempt) = &self.task(task).detail.attempt else { continue };
            let is_fresh =
                |result: &&TreeResult| result.red.is_none() || attempt.at.since(result.at) < RED_TRUSTED_FOR;
            let target_red = match project.queue.result(&attempt.base_tree).filter(is_fresh) {
                Some(result) => result.red.as_ref().map(|red| red.gate.clone()),
                None if project.settings.commands().next().is_none() => None,
                None => {
                    let (base, tree) = (attempt.base.clone(), attempt.base_tree.clone());
                    self.want_trial(id, &base, &tree, Purpose::Baseline);
                    continue;
                }
            };
            self.update_attempt(task, |attempt| {
                for result in attempt.gates.iter_mut().filter(|result| result.is_red()) {
                    // Where the target fails another command, this one may never have been reached there.
                    result.fails_on_target = target_red
                        .as_ref()
                        .map_or(Some(false), |gate| (*gate == result.gate).then_some(true));
                }
            });
            self.fail_gates(task);
        }
    }
}
