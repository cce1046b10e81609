//! The checking tools that are known, and what their flags mean.
//!
//! A flag that ends in `=` takes a value, and one that ends in `*` stands for all that start so.
//! A flag that is not listed is taken to leave something out, which proves the least.

use super::filters::Syntax;
use crate::check::Ecosystem::{self, C, Go, Java, Node, Python, Rust};
use crate::check::Purpose::{self, Analysis, Build, Program, Tests};

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) purpose: Purpose,
    pub(crate) ecosystem: Ecosystem,
    /// The names that the parsers give to its faults, with commas between them.
    pub(crate) reports: &'static str,
    /// The compiler that it runs first, if tools of other names run it too.
    pub(crate) compiler: &'static str,
    /// The files that mark the folder of one of its packages.
    pub(super) manifests: &'static [&'static str],
    /// Flags that change nothing about what is checked.
    pub(super) harmless: &'static str,
    /// Flags that check more.
    pub(super) widening: &'static str,
    /// Flags that check other things, both more and less.
    pub(super) altering: &'static str,
    /// Flags that check less and take a value.
    pub(super) narrowing: &'static str,
    pub(super) stopping: &'static str,
    /// Flags with which tests end in another order each time.
    pub(super) shuffling: &'static str,
    /// Whether it orders its files anew in each run, so that order holds only within a file.
    pub(crate) reorders_files: bool,
    /// Flags with which nothing is checked.
    pub(super) idle: &'static str,
    pub(super) filtering: &'static str,
    pub(super) filter_syntax: Syntax,
    /// Flags that the reader of its targets needs.
    pub(super) scoping: &'static str,
}

const fn tool(name: &'static str, purpose: Purpose, ecosystem: Ecosystem) -> Tool {
    Tool {
        name,
        purpose,
        ecosystem,
        reports: name,
        compiler: "",
        manifests: &[],
        harmless: "",
        widening: "",
        altering: "",
        narrowing: "",
        stopping: "",
        shuffling: "",
        reorders_files: false,
        idle: "",
        filtering: "",
        filter_syntax: Syntax::Regex,
        scoping: "",
    }
}

const fn node(name: &'static str, purpose: Purpose) -> Tool {
    Tool { manifests: &["package.json"], ..tool(name, purpose, Node) }
}

const fn cargo(name: &'static str, purpose: Purpose) -> Tool {
    Tool {
        reports: "rustc,cargo,ld",
        compiler: "rustc",
        manifests: &["Cargo.toml"],
        harmless: "-q --quiet -v -vv --verbose --offline --locked --frozen --color= -j= --jobs= \
            --message-format= --target-dir= --release -r --keep-going --nocapture --no-capture \
            --show-output --test-threads= --format= --fix --allow-dirty --allow-staged --no-deps",
        widening: "--all-features --features= -F= -D= -W= --include-ignored",
        altering: "--no-default-features --target= --ignored",
        narrowing: "--test= --bin= --example= --bench= --exclude= --skip= -A= -E=",
        idle: "--list",
        filter_syntax: Syntax::RustPath,
        scoping: "-p= --package= --manifest-path= --workspace --all --all-targets --tests \
            --no-run --no-fail-fast --exact",
        ..tool(name, purpose, Rust)
    }
}

const fn go(name: &'static str, purpose: Purpose) -> Tool {
    Tool {
        reports: "go",
        compiler: "go",
        manifests: &["go.mod"],
        harmless: "-v -x -a -o= -p= -count= -timeout= -cover -coverprofile= -covermode= -json \
            -parallel= -trimpath -mod= -buildvcs= -ldflags= -fullpath",
        shuffling: "-shuffle=",
        widening: "-race -tags=",
        narrowing: "-skip= -bench=",
        stopping: "-failfast",
        idle: "-n -list=",
        filtering: "-run=",
        filter_syntax: Syntax::GoPath,
        scoping: "-C=",
        ..tool(name, purpose, Go)
    }
}

const fn maven(name: &'static str, purpose: Purpose) -> Tool {
    Tool {
        reports: "maven,javac,kotlinc,junit,java",
        compiler: "maven",
        manifests: &["pom.xml"],
        harmless: "-q --quiet -B --batch-mode -o --offline -e -X -U -ntp --no-transfer-progress \
            -T= -s= -am -fae -Dstyle.* -Dmaven.repo.* -DfailIfNoTests* -Dsurefire.*",
        widening: "-P=",
        filtering: "-Dtest=",
        filter_syntax: Syntax::JavaName,
        scoping: "-f= --file= -pl= --projects= -DskipTests* -Dmaven.test.skip*",
        ..tool(name, purpose, Java)
    }
}

const fn gradle(name: &'static str, purpose: Purpose) -> Tool {
    Tool {
        reports: "gradle,javac,kotlinc,junit,java",
        compiler: "gradle",
        manifests: &["settings.gradle", "settings.gradle.kts"],
        harmless: "-q --quiet -i --info -s --stacktrace --offline --no-daemon --console= \
            --rerun-tasks --rerun --continue --parallel --warning-mode=",
        stopping: "--fail-fast",
        idle: "-m --dry-run",
        filtering: "--tests=",
        filter_syntax: Syntax::JavaName,
        scoping: "-p= --project-dir= -x=",
        ..tool(name, purpose, Java)
    }
}

const TOOLS: &[Tool] = &[
    Tool {
        harmless: "-q -v -s -l -r* --quiet --verbose --tb= --color= --no-header --no-summary \
            --disable-warnings --capture= --showlocals --durations= --cov --cov-report= \
            --cov-branch --no-cov --cov-fail-under= --dist= -p= --junitxml= --junit-xml= \
            --timeout= --rootdir= --ff --nf --cache-clear --log-cli-level= --show-capture= \
            --import-mode= --basetemp= --full-trace --strict-markers",
        widening: "-W= --doctest-modules --runslow --run-slow",
        altering: "-c= -o=",
        narrowing: "-m= --deselect= --ignore= --ignore-glob=",
        shuffling: "-n= --numprocesses=",
        stopping: "-x --exitfirst --maxfail= --sw --stepwise",
        idle: "--collect-only --co --fixtures --markers --setup-plan --setup-only",
        filtering: "-k=",
        filter_syntax: Syntax::Keywords,
        ..tool("pytest", Tests, Python)
    },
    Tool {
        harmless: "-v -q -b -c --verbose --quiet --buffer --locals --durations= -t=",
        narrowing: "-p= --pattern=",
        stopping: "-f --failfast",
        filtering: "-k=",
        filter_syntax: Syntax::Substring,
        scoping: "-s= --start-directory=",
        ..tool("unittest", Tests, Python)
    },
    Tool {
        harmless: "--pretty --no-error-summary --show-* --hide-* --no-color-output --cache-dir= \
            --no-incremental --explicit-package-bases --namespace-packages",
        widening: "--strict --check-untyped-defs --disallow-* --warn-*",
        altering: "--config-file= --python-version=",
        narrowing: "--exclude= --follow-imports= --disable-error-code=",
        scoping: "-p= --package= -m= --module=",
        ..tool("mypy", Analysis, Python)
    },
    Tool { harmless: "--outputjson", altering: "-p=", ..tool("pyright", Analysis, Python) },
    Tool {
        harmless: "--fix --unsafe-fixes --no-fix --show-fixes --output-format= -q --quiet -v \
            --no-cache -n",
        widening: "--extend-select= --preview",
        altering: "--select= --config= --line-length= --isolated",
        narrowing: "--ignore= --exclude= --extend-exclude=",
        idle: "--exit-zero --diff --fix-only --show-files --show-settings",
        ..tool("ruff check", Analysis, Python)
    }
    .reporting("ruff"),
    Tool {
        harmless: "--count --statistics --show-source",
        altering: "--select= --max-line-length= --config=",
        narrowing: "--ignore= --extend-ignore= --exclude=",
        idle: "--exit-zero",
        ..tool("flake8", Analysis, Python)
    }
    .reporting("ruff"),
    Tool { narrowing: "--disable= -d=", ..tool("pylint", Analysis, Python) },
    Tool { harmless: "-q -f", ..tool("py_compile", Analysis, Python) }.reporting("python"),
    Tool { harmless: "-q", scoping: "--check --diff", ..tool("ruff format", Analysis, Python) },
    Tool { harmless: "-q", scoping: "--check --diff", ..tool("black", Analysis, Python) },
    Tool { scoping: "--check -c -l --write -w", ..tool("prettier", Analysis, Node) },
    Tool {
        manifests: &["tsconfig.json"],
        harmless: "--noEmit --pretty --incremental --outDir= -w --watch --preserveWatchOutput \
            --verbose --force --noErrorTruncation --declaration --sourceMap --listFiles \
            --skipLibCheck --ignoreConfig --types= --lib= --target= -t= --module= -m= \
            --moduleResolution= --esModuleInterop --jsx= --rootDir= --noEmitOnError",
        widening: "--strict --strictNullChecks --noImplicit* --noUnused* --noUnchecked*",
        idle: "--showConfig --init --listFilesOnly --noCheck --clean --dry -v",
        scoping: "-p= --project= -b --build",
        ..tool("tsc", Analysis, Node)
    },
    Tool {
        harmless: "--fix --cache --color --no-color -f= --format= --ext= --quiet --max-warnings= \
            --no-warn-ignored",
        altering: "-c= --config= --rule= --no-config-lookup --no-eslintrc",
        narrowing: "--ignore-pattern=",
        idle: "--print-config=",
        ..node("eslint", Analysis)
    },
    Tool {
        reports: "jest,tsc",
        harmless: "-i --runInBand --verbose --silent --ci --colors --no-colors --no-color \
            --coverage --no-coverage --no-cache --forceExit --detectOpenHandles --maxWorkers= -w= \
            --watchAll --no-watchman --passWithNoTests --testTimeout= -u --updateSnapshot \
            --reporters= --noStackTrace --runTestsByPath",
        altering: "-c= --config=",
        narrowing: "--testPathIgnorePatterns= --selectProjects= --shard=",
        stopping: "-b --bail",
        idle: "--listTests --showConfig --clearCache",
        filtering: "-t= --testNamePattern=",
        filter_syntax: Syntax::RegexWithoutCase,
        scoping: "--testPathPattern= --testPathPatterns= --rootDir=",
        shuffling: "--randomize",
        reorders_files: true,
        ..node("jest", Tests)
    },
    Tool {
        reports: "vitest,vite,esbuild",
        harmless: "--run --watch --no-watch --reporter= --silent --no-color --color --coverage* \
            --globals --passWithNoTests --pool= --no-file-parallelism --testTimeout= -u --update \
            --environment= --maxWorkers= --no-cache",
        altering: "-c= --config=",
        narrowing: "--project= --exclude= --shard=",
        stopping: "--bail=",
        filtering: "-t= --testNamePattern=",
        scoping: "-r= --root= --dir=",
        shuffling: "--sequence.shuffle*",
        reorders_files: true,
        ..node("vitest", Tests)
    },
    Tool {
        harmless: "-R= --reporter= -t= --timeout= --exit --recursive --no-color --no-colors -c \
            --colors -r= --require= --full-trace",
        altering: "--config=",
        narrowing: "--ignore= --exclude=",
        stopping: "-b --bail",
        idle: "--dry-run",
        filtering: "-g= --grep=",
        ..node("mocha", Tests)
    },
    Tool {
        reports: "node:test",
        harmless: "--test --test-reporter= --test-reporter-destination= --test-concurrency= \
            --test-timeout= --test-force-exit --experimental-* --import= -r= --require= --loader= \
            --no-warnings --watch --enable-source-maps",
        narrowing: "--test-skip-pattern= --test-shard=",
        filtering: "--test-name-pattern=",
        ..node("node --test", Tests)
    },
    Tool { harmless: "--check -c", ..tool("node --check", Analysis, Node) }.reporting("node"),
    Tool {
        altering: "--mode= -c= --config=",
        harmless: "--logLevel= -l=",
        ..node("vite build", Build)
    }
    .reporting("vite,rollup,esbuild"),
    Tool {
        harmless: "--out* --log-level= --minify --sourcemap --color=",
        widening: "--bundle",
        altering: "--platform= --format=",
        ..node("esbuild", Build)
    },
    Tool { altering: "--mode= -c= --config=", ..node("webpack", Build) }.reporting("webpack,tsc"),
    node("next build", Build).reporting("next,webpack,tsc"),
    cargo("cargo check", Analysis),
    cargo("cargo clippy", Analysis),
    cargo("cargo build", Build),
    cargo("cargo run", Program).reporting("rustc,cargo,ld,rust"),
    cargo("cargo test", Tests).reporting("rustc,cargo,ld,cargo test,rust"),
    Tool { compiler: "", scoping: "--check --all -p=", ..cargo("cargo fmt", Analysis) }
        .reporting("rustfmt"),
    go("go build", Build),
    go("go vet", Analysis),
    go("go run", Program),
    go("go test", Tests).reporting("go,go test"),
    maven("mvn compile", Build),
    maven("mvn test", Tests),
    gradle("gradle assemble", Build),
    gradle("gradle test", Tests),
    Tool {
        harmless: "-d= -cp= -classpath= --class-path= -sourcepath= -g -encoding= -Xlint* -nowarn",
        widening: "-Werror",
        altering: "--release= -source= -target=",
        ..tool("javac", Build, Java)
    },
    Tool {
        reports: "cc,ld",
        harmless: "-o= -I= -L= -l= -g* -O* -W* -f* -m* -M* -std* -pedantic* -pthread -pipe -static \
            -shared -isystem=",
        widening: "-D=",
        idle: "-E",
        scoping: "-c -fsyntax-only -Werror*",
        ..tool("cc", Build, C)
    },
    Tool {
        reports: "cc,ld,cmake",
        harmless: "-j --parallel -j* -v --verbose --config= --clean-first -k=",
        narrowing: "--target= -t=",
        scoping: "--build= -C=",
        ..tool("cmake --build", Build, C)
    },
    Tool { harmless: "-B= -G= -D= -W*", scoping: "-S=", ..tool("cmake", Program, C) },
    Tool {
        reports: "gtest,c runtime,sanitizer",
        harmless: "--output-on-failure -V -VV --verbose -j= --parallel= -C= --timeout= -Q",
        narrowing: "-E= -L= -LE=",
        stopping: "--stop-on-failure",
        idle: "-N --show-only",
        filtering: "-R=",
        scoping: "--test-dir=",
        ..tool("ctest", Tests, C)
    },
];

/// Other names of the same tools. A tool's program alone may stand for one of its commands.
#[rustfmt::skip]
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("py.test", "pytest"), ("compileall", "py_compile"), ("basedpyright", "pyright"),
    ("vue-tsc", "tsc"), ("tsgo", "tsc"), ("gcc", "cc"), ("g++", "cc"), ("c++", "cc"),
    ("clang", "cc"), ("clang++", "cc"), ("ninja", "cmake --build"), ("cargo c", "cargo check"),
    ("cargo b", "cargo build"), ("cargo r", "cargo run"), ("cargo t", "cargo test"),
    ("cargo nextest", "cargo test"), ("go install", "go build"), ("mvnw", "mvn compile"),
    ("gradlew", "gradle assemble"),
];

impl Tool {
    const fn reporting(self, reports: &'static str) -> Self {
        Self { reports, ..self }
    }

    pub(crate) fn reports(&self, parser: &str) -> bool {
        self.reports.split(',').any(|name| name == parser)
    }

    /// The tool that runs tests and whose faults `parser` reads, or else the one that checks.
    pub(crate) fn behind(parser: &str) -> Option<&'static Self> {
        let is_own = |tool: &&Self| tool.reports.split(',').next() == Some(parser);
        let by_name = || TOOLS.iter().find(is_own).filter(|_| !matches!(parser, "python" | "node"));
        tool_named(parser).or_else(by_name)
    }
}

pub(crate) fn tool_named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}

/// Whether `program` is a checking tool's, whatever its subcommand.
pub(super) fn is_known_program(program: &str) -> bool {
    let names = TOOLS.iter().map(|tool| tool.name).chain(ALIASES.iter().map(|alias| alias.0));
    names.into_iter().any(|name| name.split(' ').next() == Some(program))
}
