//! Any amount of news as one short notice, in plain text.

use maestro_config::Occasion;
use maestro_rules::{Message, ProjectId, TaskId, message};
use maestro_text::{Language, inert_line};

/// Together these keep a notice under ntfy's 4,096 bytes, past which it becomes an attachment.
const MOST_LINES: usize = 8;
const MOST_LINE_BYTES: usize = 480;
const MOST_NAME_BYTES: usize = 160;

#[derive(Clone, Debug, PartialEq)]
pub struct News {
    pub occasion: Occasion,
    pub project: ProjectId,
    pub project_name: String,
    /// With its title. `None` for what holds up the whole project.
    pub task: Option<(TaskId, String)>,
    pub what: Message,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub title: String,
    pub body: String,
}

impl Notice {
    pub fn of(mut news: Vec<News>, language: Language) -> Self {
        news.sort_by_key(|item| item.occasion);
        let project = news.first().filter(|first| news.iter().all(|item| item.project == first.project));
        let counts = news.chunk_by(|a, b| a.occasion == b.occasion).map(|alike| match alike[0].occasion {
            Occasion::NeedsPerson => message!("notify.needs_person", count = alike.len()),
            Occasion::Parked => message!("notify.parked", count = alike.len()),
            Occasion::Done => message!("notify.done", count = alike.len()),
        });
        let counts = counts.map(|count| language.say(&count)).collect::<Vec<_>>().join(" · ");
        let name = clip(project.map_or("Maestro", |first| &first.project_name), MOST_NAME_BYTES);

        let line = |item: &News| {
            let what =
                if news.len() == 1 { language.say_with_hint(&item.what) } else { language.say(&item.what) };
            let place = project.map_or_else(|| format!("[{}] ", item.project_name), |_| String::new());
            let task =
                item.task.as_ref().map(|(id, title)| format!("#{id} {} — ", clip(title, MOST_NAME_BYTES)));
            clip(&[place, task.unwrap_or_default(), what].concat(), MOST_LINE_BYTES)
        };
        let more =
            (news.len() > MOST_LINES).then(|| message!("notify.more", count = news.len() - MOST_LINES));
        let lines = news.iter().take(MOST_LINES).map(line).chain(more.map(|more| language.say(&more)));
        Self {
            title: language.say(&message!("notify.title", project = name, counts = counts)),
            body: lines.collect::<Vec<_>>().join("\n"),
        }
    }

    pub fn test(language: Language) -> Self {
        Self { title: "Maestro".to_owned(), body: language.say(&message!("notify.test")) }
    }
}

fn clip(text: &str, most_bytes: usize) -> String {
    let line = inert_line(text);
    if line.len() <= most_bytes {
        line
    } else {
        format!("{}…", &line[..line.floor_char_boundary(most_bytes)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn news(occasion: Occasion, project: u32, id: u32, title: &str) -> News {
        News {
            occasion,
            project: ProjectId(project),
            project_name: format!("p{project}"),
            task: Some((TaskId(id), title.to_owned())),
            what: message!("waiting.approval_with_caveat", id = id, caveat = title),
        }
    }

    #[test]
    fn a_backlog_is_one_short_notice_that_starts_with_what_needs_a_person() {
        let title = "长\n".repeat(2000);
        let done = (1..=500).map(|id| news(Occasion::Done, 1, id, &title));
        let notice = Notice::of(
            done.chain([news(Occasion::NeedsPerson, 2, 501, "Mine")]).collect(),
            Language::English,
        );
        assert_eq!(notice.title, "Maestro: 1 waiting for you · 500 done");
        assert!(notice.body.starts_with("[p2] #501 Mine — "), "{}", notice.body);
        assert!(notice.body.ends_with("\nand 493 more"));
        assert_eq!(notice.body.lines().count(), MOST_LINES + 1);
        assert!(notice.body.len() <= 4096);
    }
}
