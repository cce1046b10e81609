use super::*;

const SAMPLE: &str = "# Title\n\n\nSome **bold** and `a  b` with [docs](https://example.com).\n\n\
    - first item that has to wrap somewhere\n  - nested\n- [x] done\n\n1. run:\n   ```sh\n   ls  -l\n\n   ```\n\n\
    > quoted\n\n| 名前 | n |\n|---|--:|\n| 你好世界 | 1 |\n| a\\|b | 200 |\n\na | b\n\n    let __x__ = 1;\n";

fn text(source: &str, width: usize) -> String {
    render(source, Role::Plain, width).iter().map(|row| row.text() + "\n").collect()
}

#[test]
fn blocks_are_drawn() {
    let expected = "\
Title

Some bold and a  b with docs
(https://example.com).

• first item that has to wrap
  somewhere
  • nested
☑ done

1. run:
┌ sh
ls  -l

└

│ quoted

名前     │   n
─────────┼────
你好世界 │   1
a|b      │ 200

a | b

    let __x__ = 1;
";
    assert_eq!(text(SAMPLE, 30), expected);
    assert_eq!(text(&SAMPLE.replace('\n', "\r\n"), 30), expected);
}

#[test]
fn text_that_only_looks_like_markup_is_kept() {
    for line in
        ["Vec<T> and <div>", "[a]: b", "2 * 3 * 4", "snake_case_name", "end\\", "#tag", "a ."]
    {
        assert_eq!(text(line, 40), format!("{line}\n"));
    }
}

#[test]
fn emphasis_works_beside_chinese_punctuation() {
    assert_eq!(
        text("好。**注意：**这是**「重点」**了，`：*a`", 60),
        "好。注意：这是「重点」了，：*a\n"
    );
}

#[test]
fn code_is_highlighted_by_role() {
    let rows = render("```rust\nfn a() {} // b\n```", Role::Plain, 40);
    let role = |word| rows[1].spans().find(|(text, _)| text.contains(word)).unwrap().1.role;
    assert_eq!([role("fn"), role("a"), role("// b")], [Role::Keyword, Role::Name, Role::Muted]);
}

#[test]
fn a_table_with_no_room_wraps_and_then_becomes_records() {
    let table = "| key | meaning |\n|-|-|\n| a | one two three |";
    assert_eq!(text(table, 14), "key │ meaning\n────┼─────────\na   │ one two\n    │ three\n");
    assert_eq!(text(table, 10), "key: a\nmeaning:\n  one two\n  three\n");
}

#[test]
fn any_split_into_deltas_gives_the_same_rows() {
    let source = format!(
        "{SAMPLE}\n- {}",
        "plain words, **bold words** and `some code` 中文文本。".repeat(60)
    );
    let whole = render(&source, Role::Plain, 50);
    assert!(whole.iter().all(|row| !row.text().contains(['*', '`'])));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20 {
        let mut markdown = Markdown::new(Role::Plain);
        let mut rows = Vec::new();
        let mut rest = &source[..];
        while !rest.is_empty() {
            let delta;
            (delta, rest) = rest.split_at(rest.ceil_char_boundary(random.usize(1..40)));
            rows.extend(markdown.push(delta, 50));
        }
        rows.extend(markdown.finish(50));
        assert_eq!(rows, whole);
    }
}

#[test]
fn little_is_held_back_of_an_endless_line() {
    for (unit, most_held) in [
        ("word ", 400),
        ("中", 400),
        ("[", MAX_ROW_BYTES + MAX_PIECE_BYTES),
        ("\u{200b}", MAX_ROW_BYTES + 2 * MAX_PIECE_BYTES),
    ] {
        let source = unit.repeat(50_000);
        let mut markdown = Markdown::new(Role::Plain);
        let letters = |rows: Vec<Line>| {
            rows.iter().map(|row| row.text().replace(' ', "")).collect::<String>()
        };
        let finished = letters(markdown.push(&source, 80));
        let held = letters(markdown.finish(80));
        assert!(held.len() <= most_held, "{unit}: {}", held.len());
        assert!(finished + &held == source.replace(' ', ""));
    }
}
