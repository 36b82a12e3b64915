//! The syntax of `$(name)`, in which `$$(` is a literal `$(`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

const LONGEST_NAME: usize = 255;

/// The error never quotes the text, which may be user data.
pub fn parse(text: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("$(") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("$(")]);
            rest = after;
            continue;
        }
        let Some((name, following)) = after.split_once(')').filter(|(name, _)| is_name(name)) else {
            let line = text[..text.len() - after.len()].matches('\n').count() + 1;
            let place = if text.contains('\n') { format!(" in line {line}") } else { String::new() };
            return Err(format!("a $({place} does not start a placeholder; write $(name), or $$( for a literal $("));
        };
        pieces.extend([Piece::Text(before), Piece::Name(name)]);
        rest = following;
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| *piece != Piece::Text(""));
    Ok(pieces)
}

/// The names that `text` uses; none where it is malformed.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    parse(text).unwrap_or_default().into_iter().filter_map(|piece| match piece {
        Piece::Name(name) => Some(name),
        Piece::Text(_) => None,
    })
}

/// The spelling of `text` that substitution turns back into it.
pub fn escape(text: &str) -> String {
    text.replace("$(", "$$(")
}

fn is_name(text: &str) -> bool {
    (1..=LONGEST_NAME).contains(&text.len())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.'))
}
