//! The two kinds of line in a JVM stack trace: frames and throwables.

use crate::card::{Cause, Location};
use crate::text::{contains_any, split_once, starts_with_any};

/// Packages of the platform and of widely used libraries.
#[rustfmt::skip]
const LIBRARIES: &[(&str, &[&str])] = &[
    ("org", &["springframework", "apache", "junit", "opentest4j", "hibernate", "mybatis", "h2", "postgresql",
        "mariadb", "sqlite", "hsqldb", "eclipse", "gradle", "mockito", "assertj", "hamcrest", "slf4j", "jboss",
        "glassfish", "codehaus", "yaml", "flywaydb", "testng", "testcontainers", "redisson", "aspectj", "json",
        "thymeleaf", "quartz", "jetbrains", "xnio", "jooq", "bson", "elasticsearch", "spockframework", "xml",
        "bouncycastle", "skyscreamer", "awaitility", "modelmapper", "openqa", "springdoc", "joda", "jsoup",
        "mapstruct", "keycloak", "camunda", "activiti", "flowable", "neo4j", "graalvm", "mozilla", "dom4j"]),
    ("com", &["sun", "fasterxml", "google", "zaxxer", "mysql", "alibaba", "baomidou", "mongodb", "microsoft",
        "intellij", "squareup", "amazonaws", "rabbitmq", "netflix", "jayway", "android", "mchange", "oracle",
        "auth0", "p6spy", "opencsv", "thoughtworks", "jcraft", "hazelcast", "datastax", "typesafe",
        "aliyun", "ibm", "azure", "stripe", "itextpdf", "nimbusds", "esotericsoftware", "querydsl", "xxl", "ctc"]),
    ("io", &["netty", "lettuce", "undertow", "micrometer", "grpc", "reactivex", "vertx", "quarkus", "micronaut",
        "jsonwebtoken", "r2dbc", "ktor", "restassured", "smallrye", "opentelemetry", "cucumber", "minio",
        "swagger", "javalin", "seata", "mockk", "kotest", "sentry"]),
    ("ch", &["qos"]), ("net", &["bytebuddy", "sf"]), ("redis", &["clients"]), ("cn", &["hutool"]),
    ("software", &["amazon"]), ("worker", &["org"]), ("tools", &["jackson"]), ("tk", &["mybatis"]),
];
#[rustfmt::skip]
const PLATFORMS: &[&str] = &[
    "java", "javax", "jakarta", "jdk", "sun", "kotlin", "kotlinx", "scala", "groovy", "junit", "reactor", "feign",
    "okhttp3", "okio", "retrofit2", "oracle", "liquibase", "android", "androidx", "akka", "freemarker",
    "springfox", "picocli", "javafx", "lombok", "javassist", "graphql", "dalvik",
];

/// Libraries under a domain that users' own code shares.
const HOSTED_LIBRARIES: &[&str] =
    &["com.github.pagehelper.", "com.github.benmanes.", "io.github.resilience4j."];

pub(super) struct Frame<'a> {
    method: &'a str,
    source: &'a str,
    /// What Logback adds, such as ` ~[spring-web-6.1.5.jar:6.1.5]`.
    packaging: &'a str,
}

impl<'a> Frame<'a> {
    /// `at a.B.c(B.java:1)`.
    pub(super) fn parse(line: &'a str) -> Option<Self> {
        let call = line.trim_ascii_start().strip_prefix("at ")?;
        // Only a Kotlin test's name has spaces, and a JavaScript frame has one before the bracket.
        // So has a frame that Maven prints.
        let is_java = |source| contains_any(source, &[".java:", "Native Method"]);
        Self::parse_call(call).filter(|frame| !frame.method.ends_with(' ') || is_java(frame.source))
    }

    /// The same without `at`, as JUnit's console prints it.
    pub(super) fn parse_call(call: &'a str) -> Option<Self> {
        let (mut method, mut rest) = split_once(call, "(")?;
        // A Kotlin test's name may hold brackets of its own.
        if method.ends_with(' ') && rest.contains(".kt:") {
            (method, rest) = call.rsplit_once('(')?;
        }
        let (source, packaging) = split_once(rest, ")")?;
        let is_source = source.bytes().any(|byte| matches!(byte, b'.' | b'<'))
            || source.contains(" Source")
            || source.contains(" Method");
        (is_source && method.bytes().any(|byte| byte == b'.')).then_some(Self {
            method,
            source,
            packaging,
        })
    }

    /// Without the module or class loader that comes first: `java.base/`, `app//`.
    fn qualified_name(&self) -> &str {
        &self.method[memchr::memrchr(b'/', self.method.as_bytes()).map_or(0, |at| at + 1)..]
    }

    /// No list has every library, and far more libraries than applications use these domains.
    pub(super) fn may_be_library(&self) -> bool {
        let name = self.qualified_name();
        starts_with_any(name, &["org.", "io.", "net."]) && !name.starts_with("org.example.")
    }

    /// The place, unless it is in a known library.
    pub(super) fn location(&self) -> Option<Location> {
        let method = self.qualified_name();
        let (first, rest) = split_once(method, ".")?;
        let second = split_once(rest, ".").map_or(rest, |(second, _)| second);
        let in_library = |(top, below): &(&str, &[&str])| *top == first && below.contains(&second);
        if PLATFORMS.contains(&first)
            || LIBRARIES.iter().any(in_library)
            || starts_with_any(method, HOSTED_LIBRARIES)
        {
            return None;
        }
        let (name, line) = self.source.split_once(':')?;
        let line = Some(line.parse().ok()?);
        let package = method.rsplitn(3, '.').nth(2);
        let file = package.map_or(name.to_owned(), |it| format!("{}/{name}", it.replace('.', "/")));
        Some(Location { file, line, column: None })
    }

    /// Code from a released jar is probably a library's, though the application may be one too.
    pub(super) fn is_from_jar(&self) -> bool {
        self.packaging.contains(".jar") && !self.packaging.contains("SNAPSHOT")
    }
}

/// `a.b.Type: message`, or the type alone.
pub(in crate::matchers) fn throwable(text: &str) -> Option<Cause> {
    read_throwable(text, text.starts_with("Exception in thread"))
}

/// The same where a throwable must stand, so that a class outside any package will do.
pub(super) fn expected_throwable(text: &str) -> Option<Cause> {
    read_throwable(text, true)
}

fn read_throwable(text: &str, is_expected: bool) -> Option<Cause> {
    let mut text = text.trim_ascii_start();
    // Threads that die together print their names on one line.
    while let Some(rest) = text.strip_prefix("Exception in thread \"") {
        text = split_once(rest, "\" ")?.1;
    }
    // XML parsers put a semicolon after the type.
    let end = memchr::memchr2(b':', b';', text.as_bytes());
    let (kind, message) = end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]));
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '$' | '_');
    let name = kind.rsplit('.').next()?;
    let is_type = kind.chars().all(in_name)
        && name.starts_with(|c: char| c.is_ascii_uppercase())
        && (is_expected
            || kind.starts_with(|c: char| c.is_ascii_lowercase())
            || name.len() > 9 && contains_any(name, &["Exception", "Error"]));
    is_type.then(|| Cause::new(Some(kind), message))
}
