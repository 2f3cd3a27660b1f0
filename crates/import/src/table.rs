//! CSV, as spreadsheets save it.

use std::cmp::Reverse;

use csv::{Reader, ReaderBuilder, StringRecord};
use maestro_rules::{Message, message};

use crate::fields::{self, Field};
use crate::item::{Item, check_room};

const DELIMITERS: [u8; 4] = *b",;\t|";
const HEADER_WITHIN_ROWS: usize = 20;
/// A last row of our own. A quote that is never closed swallows it, which the parser would not complain of.
const END: &str = "\0";

struct Header {
    delimiter: u8,
    /// How many records come before it.
    position: usize,
    names: StringRecord,
    fields: Vec<(Field, usize)>,
}

/// The rows below the header, and the names of the columns that are not used.
pub(crate) fn items(text: &str) -> Result<(Vec<Item>, Vec<String>), Message> {
    let header = header(text).ok_or_else(|| message!("backlog.no_header", rows = HEADER_WITHIN_ROWS))?;
    let text = format!("{text}\n{END}");
    let (mut items, mut row) = (Vec::new(), 0);
    for (position, record) in reader(&text, header.delimiter).into_records().enumerate() {
        // The parser passes over empty lines, which a spreadsheet numbers.
        let start =
            record.as_ref().ok().and_then(StringRecord::position).map_or(0, |start| start.byte() as usize);
        row += 1 + text.bytes().skip(start).take_while(|byte| *byte == b'\n').count();
        let mut item = Item::at(message!("backlog.row", number = row));
        let record = record.map_err(|error| item.error(message!("backlog.bad_row", cause = error)))?;
        if record.as_slice() == END {
            break;
        }
        if record.as_slice().ends_with(END) {
            return Err(item.error(message!("backlog.open_quote")));
        }
        // A table copied from a chat ends with a fence.
        let is_blank = matches!(record.as_slice().trim(), "" | "```");
        if position > header.position && record != header.names && !is_blank {
            check_room(items.len())?;
            header.fill(&mut item, &record).map_err(|cause| item.error(cause))?;
            items.push(item);
        }
    }
    Ok((items, header.ignored_columns()))
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

/// The row and delimiter that give a title column and the most other known ones, and of those the first and widest.
fn header(text: &str) -> Option<Header> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = reader(text, delimiter).into_records().take(HEADER_WITHIN_ROWS).flatten().enumerate();
        rows.map(move |(position, names)| Header {
            delimiter,
            position,
            fields: fields::recognise(&names),
            names,
        })
    });
    candidates
        .filter(|header| header.fields.iter().any(|(field, _)| *field == Field::Title))
        .min_by_key(|header| (Reverse(header.fields.len()), header.position, Reverse(header.names.len())))
}

impl Header {
    fn fill(&self, item: &mut Item, record: &StringRecord) -> Result<(), Message> {
        if record.iter().skip(self.names.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(message!(
                "backlog.extra_cells",
                delimiter = char::from(self.delimiter).escape_default()
            ));
        }
        let cell = |column| record.get(column).unwrap_or_default();
        self.fields.iter().try_for_each(|(field, column)| fields::set(item, *field, cell(*column)))
    }

    fn ignored_columns(&self) -> Vec<String> {
        let is_ignored = |(column, name): &(usize, &str)| {
            !name.is_empty() && self.fields.iter().all(|(_, used)| used != column)
        };
        self.names
            .iter()
            .map(str::trim)
            .enumerate()
            .filter(is_ignored)
            .map(|(_, name)| name.to_owned())
            .collect()
    }
}
