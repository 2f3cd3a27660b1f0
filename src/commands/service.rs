use maestro_api::Home;
use maestro_rules::{Message, message};

use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::launch;
use crate::render::style::{Mark, lines, with_hint};
use crate::service::{Service, Standing};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Install it and start it, recording this shell's PATH; run it again to record another
    Install,
    /// Remove it; work goes on under a daemon that commands start
    Uninstall,
    /// Say whether it is installed and running; exit 1 if it is not installed
    Status,
}

#[derive(serde::Serialize)]
struct Report {
    installed: bool,
    running: bool,
    standing: Standing,
    system: &'static str,
    file: String,
}

pub fn run(context: &Context, action: Action) -> Result {
    let (home, service) = (context.home()?, Service::find()?);
    match action {
        Action::Install => {
            home.make_state().map_err(|cause| launch::unusable(&home, cause))?;
            service.install(&home)?;
            launch::stop(&home, false)?;
            launch::ensure(&home)?;
            let note = with_hint(&message!("service.environment", config = home.config_file().display()));
            context
                .answer(&report(&service, &home)?, |report| lines([render(report), Mark::Plain.before(note)]))
        }
        Action::Uninstall => {
            if service.standing(&home)? != Standing::Absent {
                let was_running = launch::settled(&home)?.is_some();
                service.uninstall()?;
                if was_running {
                    launch::stop(&home, false)?;
                    launch::ensure(&home)?;
                }
            }
            context.answer(&report(&service, &home)?, render)
        }
        Action::Status => {
            let report = report(&service, &home)?;
            context.answer(&report, render)?;
            Ok(if report.installed { Exit::Done } else { Exit::Failed })
        }
    }
}

fn report(service: &Service, home: &Home) -> Result<Report, Message> {
    let standing = service.standing(home)?;
    let installed = matches!(standing, Standing::Current | Standing::OtherProgram);
    let (system, file) = (service.system_name(), service.file.to_string_lossy().into_owned());
    Ok(Report { installed, running: installed && service.is_running(), standing, system, file })
}

fn render(Report { running, standing, system, file, .. }: &Report) -> String {
    let (mark, message) = match standing {
        Standing::Absent => (Mark::Plain, message!("service.absent")),
        Standing::OtherHome => (Mark::Caution, message!("service.other_home", file = file)),
        Standing::OtherProgram => (Mark::Caution, message!("service.other_program", file = file)),
        Standing::Current if *running => {
            (Mark::Passed, message!("service.running", system = system, file = file))
        }
        Standing::Current => (Mark::Caution, message!("service.idle", system = system, file = file)),
    };
    mark.before(with_hint(&message))
}
