//! Puts the clarifying questions to a person at a terminal.

use std::io;

use maestro_rules::forge::Question;
use rustix::termios::{QueueSelector, tcflush};

use crate::output;
use crate::render::forge as render;
use crate::render::style::{bold, notable};

/// Returns feedback if any answer differs from its recommendation. The questions are taken away once all are answered.
pub fn ask(questions: &mut Vec<Question>) -> Option<String> {
    questions.first()?;
    output::note(&format!(
        "\n{}\n{}",
        bold(say!("forge_line.questions")),
        say!("forge_line.questions_intro")
    ));
    // Keys pressed while forge was working must not answer anything.
    let _ = tcflush(io::stdin(), QueueSelector::IFlush);
    let (mut answers, mut differs) = (Vec::new(), false);
    for (number, asked) in (1..).zip(questions.iter()) {
        output::note_text(&format!("\n{}\n{} ", render::question(number, asked), notable('>')));
        let line = io::stdin().lines().next()?.ok()?;
        let own = Some(line.trim()).filter(|answer| !answer.is_empty());
        differs |= own.is_some();
        answers.push(format!("Q: {}\nA: {}", asked.question, own.unwrap_or(&asked.recommended)));
    }
    questions.clear();
    differs.then(|| answers.join("\n\n"))
}
