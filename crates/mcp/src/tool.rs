//! A tool is a type: its fields are the arguments, and its comments are what the model reads.

use maestro_rules::{Message, message};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Place;

pub(crate) trait Call: DeserializeOwned + JsonSchema + 'static {
    const NAME: &'static str;
    const ONLY_READS: bool;

    fn answer(self, place: &Place) -> Result<Value, Message>;
}

pub(crate) struct Offer {
    pub tool: Tool,
    pub answer: fn(&Place, JsonObject) -> Result<Value, Message>,
}

pub(crate) fn offer<T: Call>() -> Offer {
    let mut schema = JsonObject::clone(&schema_for_type::<T>());
    let description = schema.remove("description").and_then(|text| text.as_str().map(str::to_owned));
    // Some clients refuse an object without them.
    schema.entry("properties").or_insert_with(|| JsonObject::new().into());
    let annotations = ToolAnnotations::new().read_only(T::ONLY_READS).destructive(false);
    Offer {
        tool: Tool::new(T::NAME, description.unwrap_or_default(), schema).with_annotations(annotations),
        answer: |place, arguments| {
            let call = serde_json::from_value::<T>(arguments.into());
            call.map_err(|cause| message!("mcp.bad_arguments", cause = cause))?.answer(place)
        },
    }
}
