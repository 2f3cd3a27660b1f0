//! What to do next with a batch, given what is known of its trees.

/// What is known of one tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Known {
    Nothing,
    Green { order: u32 },
    Red { order: u32, tries: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Next {
    /// Land the links up to and including this one.
    Land(usize),
    TestLink(usize),
    TestBase,
    /// The first link is red on a green target.
    BlameFirst,
    TargetIsRed,
}

/// Each link's tree holds all the links before it, so one green tree lands them all, and halving finds the first red
/// one. Nobody is blamed until their red has been repeated, and the target has been seen green since it first showed.
pub(super) fn decide(base: Known, links: &[Known], gate_retries: u32) -> Next {
    if let Some(green) = links.iter().rposition(|link| matches!(link, Known::Green { .. })) {
        return Next::Land(green);
    }
    let first_red = links.iter().enumerate().find_map(|(at, link)| match link {
        Known::Red { order, tries } => Some((at, *order, *tries)),
        _ => None,
    });
    match (first_red, base) {
        (None, _) => Next::TestLink(links.len() - 1),
        // On a red target every link before the one that mends it is red, so halving would only come down to the first.
        (Some((1.., ..)), Known::Red { tries, .. }) if tries > gate_retries => Next::TestLink(0),
        (Some((at @ 1.., ..)), _) => Next::TestLink((at - 1) / 2),
        (Some((_, _, tries)), _) if tries <= gate_retries => Next::TestLink(0),
        (Some((_, first_seen, _)), Known::Green { order }) if order > first_seen => Next::BlameFirst,
        (Some(_), Known::Red { tries, .. }) if tries > gate_retries => Next::TargetIsRed,
        (Some(_), _) => Next::TestBase,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED_TWICE: Known = Known::Red { order: 5, tries: 2 };

    #[test]
    fn an_untested_batch_is_tried_whole_and_the_longest_green_prefix_lands() {
        let green = Known::Green { order: 1 };
        assert_eq!(decide(Known::Nothing, &[Known::Nothing; 3], 1), Next::TestLink(2));
        assert_eq!(decide(Known::Nothing, &[RED_TWICE, green, Known::Nothing], 1), Next::Land(1));
    }

    #[test]
    fn on_a_red_target_each_link_is_tried_alone_without_halving() {
        let links = [Known::Nothing, Known::Nothing, Known::Nothing, RED_TWICE];
        assert_eq!(decide(Known::Nothing, &links, 1), Next::TestLink(1));
        assert_eq!(decide(RED_TWICE, &links, 1), Next::TestLink(0));
    }

    #[test]
    fn blame_needs_a_repeated_red_and_a_target_seen_green_since() {
        let (before, since) = (Known::Green { order: 4 }, Known::Green { order: 6 });
        assert_eq!(decide(since, &[Known::Red { order: 5, tries: 1 }], 1), Next::TestLink(0));
        assert_eq!(decide(before, &[RED_TWICE], 1), Next::TestBase);
        assert_eq!(decide(since, &[RED_TWICE], 1), Next::BlameFirst);
        assert_eq!(decide(RED_TWICE, &[RED_TWICE], 1), Next::TargetIsRed);
    }
}
