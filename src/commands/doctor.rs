use maestro_api::{Diagnosis, DoctorQuery, Level};

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::render::project::diagnosis;
use crate::render::style::lines;

pub fn run(context: &Context) -> Result {
    let project = context.project_if_any()?.map(|project| project.id);
    answer(context, &context.client()?.doctor(&DoctorQuery { project })?)
}

pub fn answer(context: &Context, diagnoses: &[Diagnosis]) -> Result {
    context.answer(&diagnoses, |diagnoses| lines(diagnoses.iter().map(diagnosis)))?;
    Ok(if diagnoses.iter().any(|found| found.level == Level::Error) { Exit::Failed } else { Exit::Done })
}
