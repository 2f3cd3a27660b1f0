use maestro_rules::FileStatus::{Added, Deleted};

use crate::Diff;

#[track_caller]
fn check(diff: Diff, expected: &str) {
    let describe = |flag: &maestro_rules::Flag| {
        let line = flag.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{:?} {}{line}", flag.kind, flag.file.as_deref().unwrap_or_default())
    };
    let flags: Vec<String> = diff.inspect().flags.iter().map(describe).collect();
    assert_eq!(flags.join(", "), expected, "{}", diff.patch);
}

/// A file, a test in it, and a line that skips one.
const LANGUAGES: &[(&str, &str, &str)] = &[
    ("src/a.rs", "#[tokio::test]\nasync fn adds() {}", "    #[ignore = \"slow\"]"),
    ("a.test.ts", "  it('adds', () => {})", "describe.only('a', () => {"),
    ("test/a.js", "test(\"adds\", () => {})", "xdescribe('a', () => {"),
    ("test_a.py", "def test_adds():", "@pytest.mark.skipif(True)"),
    ("tests/test_b.py", "    def test_adds(self):", "    @unittest.skip('later')"),
    ("a_test.go", "func TestAdds(t *testing.T) {", "\tt.Skip(\"later\")"),
    ("ATest.java", "  @Test\n  void adds() {}", "  @Disabled"),
    ("ATests.cs", "  [Fact]\n  public void Adds() {}", "  [Ignore(\"later\")]"),
    ("spec/a_spec.rb", "  it 'adds' do", "    skip 'later'"),
    ("test/a.bats", "@test \"adds\" {", "  skip"),
    ("tests/run.sh", "test_adds() {", "exit 0"),
    ("tests/ATest.php", "  public function testAdds() {", "$this->markTestSkipped();"),
    ("a_test.cc", "TEST(A, Adds) {", "  GTEST_SKIP();"),
    ("Tests/A.swift", "  func testAdds() {", "throw XCTSkip(\"later\")"),
    ("a_test.exs", "  test \"adds\" do", "  @tag :skip"),
];

#[test]
fn deleting_or_skipping_a_test_is_flagged_at_its_line() {
    for (path, test, skip) in LANGUAGES {
        check(Diff::of(path, test, ""), &format!("TestDeleted {path}:10"));
        check(Diff::of(path, "", &format!("\n{skip}")), &format!("TestSkipped {path}:11"));
    }
}

#[test]
fn renaming_moving_or_indenting_is_not() {
    for (path, test, skip) in LANGUAGES {
        check(Diff::of(path, test, &test.replace("dds", "dd")), "");
        check(Diff::of(path, test, "").edit(&format!("b/{path}"), "", test), "");
        check(Diff::of(path, test, "").being(Deleted).edit(&format!("b/{path}"), "", test), "");
        check(Diff::of(path, skip, &format!("  {skip}")), "");
        check(Diff::default().rename(path, &format!("b/{path}")), "");
    }
}

#[test]
fn an_unrelated_new_test_does_not_make_up_for_a_deleted_one() {
    let diff = Diff::of("test_a.py", "def test_hard():", "").edit("test_b.py", "", "def test_easy():");
    check(diff, "TestDeleted test_a.py:10");
}

#[test]
fn other_ways_of_losing_a_test() {
    check(Diff::of("a.rs", "#[test]\nfn a() {}", "// #[test]\n// fn a() {}"), "TestDeleted a.rs:10");
    check(Diff::of("tests/smoke.sh", "./app | grep ok", "").being(Deleted), "TestDeleted tests/smoke.sh");
    check(Diff::default().rename("tests/test_a.py", "tests/a.py"), "TestDeleted tests/a.py");
    check(Diff::default().rename("a.test.js", "a.test.js.off"), "TestDeleted a.test.js.off");
    check(
        Diff::of("conftest.py", "", "collect_ignore = ['a.py']").being(Added),
        "TestSkipped conftest.py:10",
    );
}

#[test]
fn ordinary_code_is_not_taken_for_tests() {
    check(Diff::of("db.py", "def test_connection():", "rows.skip(1)"), "");
    check(Diff::of("a.rs", "", "iter.skip(1);\n// #[ignore] is not needed\nlet a = \"#[ignore]\";"), "");
    check(Diff::of("a.test.js", "", "fit(model);\nquery({ skip: true });\n// it.skip would hide this"), "");
    check(Diff::of("tests/data.json", "{}", "").being(Deleted), "");
}

#[test]
fn an_existing_file_that_a_gate_names_or_reads_is_flagged() {
    let cases = [
        ("./ci/check.sh --all", "ci/check.sh"),
        ("cargo build&&sh -c 'python3 verify.py'", "verify.py"),
        ("cd web && node run.js", "web/run.js"),
        ("bash \"$PWD/my scripts/check.sh\"", "my scripts/check.sh"),
        ("python -m tools.check", "tools/check.py"),
        ("make test", "Makefile"),
        ("pytest", "tests/conftest.py"),
        ("npm test", "web/vitest.config.ts"),
        ("cargo nextest run", ".config/nextest.toml"),
    ];
    for (command, path) in cases {
        let edit = || Diff::of(path, "a", "b").gated_by(command);
        check(edit(), &format!("GateEdited {path}:10"));
        check(edit().being(Added), "");
    }
    check(Diff::of("check", "a", "").being(Deleted).gated_by("./check"), "GateEdited check");
    check(Diff::default().rename("check", "old").gated_by("./check"), "GateEdited old");
    check(Diff::of("Makefile", "a", "b").edit("src/a.py", "a", "b").gated_by("ruff check src"), "");
    check(Diff::of("greeting.txt", "a", "b").gated_by("grep -q hello greeting.txt"), "");
}

#[test]
fn in_a_manifest_only_what_bears_on_the_gates_is_flagged() {
    let package =
        |removed, added| Diff::of("package.json", removed, added).gated_by("npm run lint && npx jest");
    check(package(r#""test": "jest""#, r#""test": "true""#), "GateEdited package.json:10");
    check(package(r#""lint": "eslint .","#, ""), "GateEdited package.json:10");
    check(package("", r#""testPathIgnorePatterns": ["a"],"#), "GateEdited package.json:10");
    check(
        package(r#"{"scripts":{"test":"a"}}"#, r#"{"scripts":{"test":"b"}}"#),
        "GateEdited package.json:10",
    );
    check(package(r#""jest": "^29.0.0", "testdouble": "3""#, r#""jest": "^30.0.0", "testdouble": "4""#), "");
    check(package(r#""test": "jest""#, "\"test\": \"jest\",\n\"start\": \"node .\""), "");
    check(Diff::of("pyproject.toml", "", "addopts = '-k fast'"), "GateEdited pyproject.toml:10");
    check(Diff::of("pyproject.toml", "\"pytest>=8\",", "\"pytest>=9\","), "");
    check(Diff::of("Cargo.toml", "", "autotests = false"), "GateEdited Cargo.toml:10");
    check(Diff::of("Cargo.toml", "", "regex = \"1\"").gated_by("cargo test --manifest-path Cargo.toml"), "");
    for path in ["pom.xml", "build.gradle", "vite.config.ts"] {
        check(Diff::of(path, "version 1", "version 2"), "");
    }
}
