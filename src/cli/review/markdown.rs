//! A report as one GitHub comment. Users' text stands only in code, where no markup, link or mention is read.

use std::cmp::Reverse;

use super::{Entry, Line, Report};
use crate::cli::output::{Tone, escape};
use crate::engine::resolve::clipped;
use crate::risk::{self, Risks};

/// GitHub takes 65,536 characters. The rest is for the last line, and for what a workflow adds.
const MOST_BYTES: usize = 60_000;
/// With these, no one entry or value crowds out the others.
const MOST_BLOCK_BYTES: usize = 8_000;
const LONGEST_PART: usize = 400;

pub fn render(report: &Report, fail_on: &Risks) -> String {
    let mut page = format!("### paddock {}\n\n{}\n\n", report.command, report.summary);
    page += &verdict(report, fail_on);
    let notes: Vec<Line> = report.notes.iter().map(|note| vec![(Tone::Plain, format!("note: {note}"))]).collect();
    let notes = block(&notes);

    let mut entries: Vec<&Entry> = report.entries.iter().collect();
    entries.sort_by_key(|entry| {
        let worst = entry.risks.iter().map(|risk| risk.severity()).max();
        Reverse((!entry.risks.is_disjoint(fail_on), worst, entry.has_failed))
    });
    let is_dangerous = |entry: &&Entry| entry.has_failed || !entry.risks.is_empty();
    let mut room = MOST_BYTES.saturating_sub(page.len() + notes.len());
    let (mut unnamed, mut undetailed) = (Vec::new(), 0);
    // Every dangerous entry is named before any gets its details, and they get those before a harmless one is named.
    for tier in entries.chunk_by(|a, b| is_dangerous(a) == is_dangerous(b)) {
        let headings: Vec<_> = tier.iter().map_while(|entry| take(&mut room, heading(entry))).collect();
        unnamed.extend(tier.iter().skip(headings.len()));
        for (entry, heading) in tier.iter().zip(headings) {
            let details = take(&mut room, block(&entry.details));
            undetailed += usize::from(details.is_none());
            page.extend([heading].into_iter().chain(details));
        }
        if !unnamed.is_empty() || undetailed > 0 {
            room = 0;
        }
    }
    page += &notes;
    if !unnamed.is_empty() || undetailed > 0 {
        let (all, dangerous) = (unnamed.len(), unnamed.into_iter().filter(is_dangerous).count());
        page += &format!(
            "**Cut to fit a comment.** Entries left out: {all}, of which {dangerous} with a risk or an error. \
             Entries without their details: {undetailed}. `--output text` shows all.\n"
        );
    }
    page.trim_end().to_owned() + "\n"
}

fn take(room: &mut usize, text: String) -> Option<String> {
    *room = room.checked_sub(text.len())?;
    Some(text)
}

fn verdict(report: &Report, fail_on: &Risks) -> String {
    let risks = report.risks();
    let mut sentences = Vec::new();
    if report.has_failed {
        sentences.push("**Error: part of this could not be judged.**".to_owned());
    }
    if !risks.is_disjoint(fail_on) {
        sentences.push(format!("**Fails on: {}.**", risk::names(risks.intersection(fail_on))));
    } else if !fail_on.is_empty() && !report.has_failed {
        sentences.push(format!("Passes: no {}.", risk::names(fail_on)));
    }
    if !risks.is_subset(fail_on) {
        let label = if fail_on.is_empty() { "Risks" } else { "Other risks" };
        sentences.push(format!("{label}: {}.", risk::names(risks.difference(fail_on))));
    }
    if sentences.is_empty() { String::new() } else { sentences.join(" ") + "\n\n" }
}

fn heading(entry: &Entry) -> String {
    let mut heading = format!("#### {}", code(&entry.name));
    heading.extend(entry.external_name.as_ref().map(|name| format!(" ({})", code(name))));
    heading.extend([" ", if entry.fate.is_empty() { "is changed" } else { entry.fate }]);
    heading.extend((!entry.risks.is_empty()).then(|| format!(": {}", risk::names(&entry.risks))));
    heading + "\n\n"
}

/// A backtick is spelt out, like a control character: GitHub limits how many may delimit a span.
fn code(text: &str) -> String {
    let text = escape(&clipped(text, LONGEST_PART)).replace('`', "\\u0060");
    format!("`{}`", if text.is_empty() { "\"\"" } else { &text })
}

/// Each line is indented by four spaces, and such a line never closes a fence.
fn block(lines: &[Line]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let show = |line: &Line| {
        let parts = line.iter().map(|(_, text)| escape(&clipped(text, LONGEST_PART)));
        format!("    {}\n", parts.collect::<String>())
    };
    let mut shown: Vec<_> = lines.iter().map(|line| (weight(line), show(line))).collect();
    if shown.iter().map(|(_, text)| text.len()).sum::<usize>() > MOST_BLOCK_BYTES {
        shown.sort_by_key(|(weight, _)| Reverse(*weight));
    }
    let mut room = MOST_BLOCK_BYTES;
    let kept: Vec<_> = shown.into_iter().map_while(|(_, text)| take(&mut room, text)).collect();
    let rest = match lines.len() - kept.len() {
        0 => String::new(),
        more => format!("    … and {more} more lines\n"),
    };
    format!("```text\n{}{rest}```\n\n", kept.concat())
}

/// A line's effect is its last part that has a colour, where a mark such as `-` is none.
fn weight(line: &Line) -> u8 {
    match line.iter().rfind(|(tone, text)| *tone != Tone::Plain && text.len() > 2) {
        Some((Tone::Red, _)) => 2,
        Some((Tone::Yellow, _)) => 1,
        _ => 0,
    }
}
