use maestro_api::LanguageQuery;

use super::doctor;
use crate::context::Context;
use crate::exit::Result;
use crate::words::language;

pub fn run(context: &Context) -> Result {
    doctor::answer(context, &context.client()?.test_notifications(&LanguageQuery { language: language() })?)
}
