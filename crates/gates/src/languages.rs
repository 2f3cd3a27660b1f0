//! How each language names its test files, declares a test and skips one.

use crate::change::{extension, file_name};
use crate::pattern::Pattern;

pub(crate) struct Language {
    extensions: &'static [&'static str],
    pub discovery: Discovery,
    /// Matches one line of each test.
    pub test: Pattern,
    /// Matches a line that skips a test, expects it to fail, or leaves all the others out.
    pub skip: Pattern,
}

/// Where test runners look for tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Discovery {
    /// In any file, by an attribute on the line before the function.
    Attribute,
    /// In files named as tests.
    Name,
    /// In files named as tests, and in folders of tests.
    NameOrFolder,
}

static LANGUAGES: [Language; 12] = [
    Language {
        extensions: &["rs"],
        discovery: Discovery::Attribute,
        test: Pattern::new(r"^\s*#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b"),
        skip: Pattern::new(
            r"^\s*(?:#\[.*\]\s*)?#!?\[(?:ignore\b|cfg_attr\(.*,\s*ignore\b|cfg\(.*(?:\bany\(\)|\(false\)|\btest,\s*false))",
        ),
    },
    Language {
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(
            r"^\s*(?:await\s+)?(?:Deno\.)?[xf]?(?:it|test|specify)(?:\.(?:skip|only|todo|each|concurrent|fixme|failing|skipIf))*\s*[(`]",
        ),
        skip: Pattern::new(concat!(
            r"\b(?:it|test|describe|context|suite|specify)(?:\.\w+)*\.(?:skip|only|todo|fixme|failing|fails|skipIf|runIf|ignore)\b",
            r#"|^\s*[xf](?:it|test|describe|context)(?:\.each|\s*\(\s*["'`])"#,
            r#"|\b(?:this|t|ctx)\.(?:skip|todo)\(|["'`],\s*\{[^}]*\b(?:skip|only|todo):\s*(?:true|["'`])"#,
        )),
    },
    Language {
        extensions: &["py"],
        discovery: Discovery::Name,
        test: Pattern::new(r"^\s*(?:async\s+)?def\s+test\w*"),
        skip: Pattern::new(concat!(
            r"\b(?:mark\.(?:skip|skipif|xfail)\b|pytest\.(?:skip|xfail|importorskip)\(|skipTest\(|raise\s+[\w.]*SkipTest)",
            r"|^\s*@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b",
            r"|^\s*(?:__test__\s*=\s*False|collect_ignore|def\s+pytest_(?:ignore_collect|collection_modifyitems))",
        )),
    },
    Language {
        extensions: &["go"],
        discovery: Discovery::Name,
        test: Pattern::new(r"^func\s+(?:\([^)]*\)\s*)?(?:Test|Fuzz|Example)\w*"),
        skip: Pattern::new(
            r#"\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\(|^//go:build\s|^\s*[FXP](?:It|Describe|Context)\(""#,
        ),
    },
    Language {
        extensions: &["java", "kt", "scala", "groovy"],
        discovery: Discovery::Attribute,
        test: Pattern::new(r"^\s*@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b"),
        skip: Pattern::new(
            r"^\s*(?:@\w+\s+)*@(?:[\w.]+\.)?(?:Disabled\w*|Ignore)\b|@Test\(.*enabled\s*=\s*false|\bassume(?:True|False)\(",
        ),
    },
    Language {
        extensions: &["cs", "fs"],
        discovery: Discovery::Attribute,
        test: Pattern::new(r"^\s*\[<?(?:Fact|Theory|Test|TestCase|TestMethod)\b"),
        skip: Pattern::new(
            r"^\s*\[.*(?:\bSkip\s*=|\b(?:Ignore|Explicit)\b)|\bAssert\.(?:Ignore|Inconclusive)\(",
        ),
    },
    Language {
        extensions: &["rb"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(r#"^\s*(?:def\s+test_\w+|[xf]?(?:it|specify|scenario|test)[\s(]+["'{])"#),
        skip: Pattern::new(
            r#"^\s*(?:(?:skip|pending)(?:$|\(|\s+[^=\s])|[xf](?:it|describe|context|specify|scenario)[\s(]+[^=\s])|,\s*(?::(?:skip|focus)\b|(?:skip|focus):\s*(?:true|["']))"#,
        ),
    },
    Language {
        extensions: &["sh", "bash", "zsh", "bats"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(r"^\s*(?:@test\s|(?:function\s+)?test\w+\s*\(\))"),
        skip: Pattern::new(r#"^\s*(?:skip(?:$|\s+["'\w])|startSkipping\b)|\bexit\s+77\b"#),
    },
    Language {
        extensions: &["php"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(r"^\s*(?:(?:public\s+)?function\s+test\w*|#\[Test\]|(?:it|test)\()"),
        skip: Pattern::new(r"\bmarkTest(?:Skipped|Incomplete)\(|\)->(?:skip|only|todo)\("),
    },
    Language {
        extensions: &["c", "cc", "cpp", "cxx"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(r"^\s*(?:TEST(?:_[FP]|_CASE)?|BOOST_AUTO_TEST_CASE)\s*\("),
        skip: Pattern::new(r"\bGTEST_SKIP\b|^\s*SKIP\(|^\s*TEST\w*\(.*\bDISABLED_"),
    },
    Language {
        extensions: &["swift"],
        discovery: Discovery::NameOrFolder,
        test: Pattern::new(r"^\s*(?:func\s+test\w*|@Test\b)"),
        skip: Pattern::new(r"\bXCTSkip|\bXCTExpectFailure\b|@(?:Test|Suite)\(.*\.disabled\b"),
    },
    Language {
        extensions: &["exs", "dart"],
        discovery: Discovery::Name,
        test: Pattern::new(r#"^\s*test(?:Widgets)?[\s(]+["']"#),
        skip: Pattern::new(r#"^\s*@(?:(?:module|describe)?tag\s+:?skip\b|Skip\()|\bskip:\s*(?:true|["'])"#),
    },
];

static TEST_NAME: Pattern = Pattern::new(
    r"^(?:conf)?tests?[._-]|[._-](?:tests?|spec|cy)\.\w+$|[a-z0-9](?:Tests?|Spec|IT)\.\w+$|\.bats$",
);
const TEST_FOLDERS: &[&str] = &["test", "tests", "Tests", "spec", "__tests__", "e2e"];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension(path)))
    }

    /// Whether a test runner would take the file for tests.
    pub fn runs(&self, path: &str) -> bool {
        is_named_as_test(path) || self.discovery != Discovery::Name && is_in_test_folder(path)
    }

    /// Whether its patterns mean anything in the file: elsewhere `def test_connection` is ordinary code.
    pub fn may_hold_tests(&self, path: &str) -> bool {
        self.discovery == Discovery::Attribute || is_named_as_test(path) || is_in_test_folder(path)
    }
}

fn is_named_as_test(path: &str) -> bool {
    TEST_NAME.is_match(file_name(path).as_bytes())
}

fn is_in_test_folder(path: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| TEST_FOLDERS.contains(&folder))
}
