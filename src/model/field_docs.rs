//! Keeps the table of effects in `docs/api.md` up to date. `tests/it/generated` writes what follows it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use super::Field;

const MARK: &str = "<!-- This table is generated from src/model/field.rs: PADDOCK_BLESS=1 cargo test -->\n\n";

#[test]
fn the_docs_give_the_effect_of_every_field() {
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    for field in Field::ALL.iter() {
        fields.entry(field.effect()).or_default().push(format!("`{}`", field.path()));
    }
    let rows: String =
        fields.iter().map(|(effect, paths)| format!("| `{effect:?}` | {} |\n", paths.join(", "))).collect();

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/api.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(MARK).unwrap();
    let (_, after) = rest.split_once("\n\n").unwrap();
    let wanted = format!("{before}{MARK}| Effect | Fields |\n| --- | --- |\n{rows}\n{after}");
    if env::var_os("PADDOCK_BLESS").is_some() {
        fs::write(&path, &wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/api.md is stale: run `PADDOCK_BLESS=1 cargo test`");
    }
}
