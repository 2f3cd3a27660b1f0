use maestro_api::Client;
use maestro_mcp::Place;

use super::forge;
use crate::context::Context;
use crate::exit::{Exit, Result};
use crate::launch;

pub fn run(context: &Context) -> Result {
    // The server may outlive an upgrade, so it takes a daemon of any build. It starts one only once a tool is called.
    let client = Client::new(context.home()?, launch::revive);
    maestro_mcp::serve(Place { client, caller: forge::caller(context)?, sentinel: forge::sentinel() })?;
    Ok(Exit::Done)
}
