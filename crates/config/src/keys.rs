//! The keys of a settings type, from its fields and their comments.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::{DeserializeOwned, Visitor};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    pub meaning: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Text,
    Flag,
    Number,
    List,
    /// Text by name, or further tables.
    Table,
}

/// In the order of the type's fields.
pub fn keys<T: JsonSchema + DeserializeOwned>() -> Vec<Key> {
    let generator =
        SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    let schema = generator.into_root_schema_for::<T>().to_value();
    let key = |&name: &&'static str| {
        let field = &schema["properties"][name];
        let meaning = field["description"].as_str().unwrap_or_default().replace('\n', " ");
        Key { name, meaning, shape: shape(&field["type"]) }
    };
    field_names::<T>().iter().map(key).collect()
}

/// An optional field's type is a list, with `null` last.
fn shape(json_type: &Value) -> Shape {
    match json_type.get(0).unwrap_or(json_type).as_str() {
        Some("boolean") => Shape::Flag,
        Some("integer" | "number") => Shape::Number,
        Some("array") => Shape::List,
        Some("object") => Shape::Table,
        _ => Shape::Text,
    }
}

/// A schema sorts its properties, but serde tells a deserializer the fields in order.
fn field_names<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> serde::Deserializer<'de> for Listener<'_> {
        type Error = serde::de::value::Error;

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(serde::de::Error::custom("only the fields are wanted"))
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut fields: &[&str] = &[];
    let _ = T::deserialize(Listener(&mut fields));
    fields
}
