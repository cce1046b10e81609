//! Knowledge of common causes: a finer category, the framework, and one plain line.

use crate::card::{Category, Language};
use crate::finding::Finding;
use crate::text::contains_any;

use Category::{Configuration, Database, Dependency, Memory, Network};

pub(crate) struct Reading {
    pub(crate) tool: &'static str,
    pub(crate) category: Category,
    pub(crate) explanation: Option<&'static str>,
}

/// Words of a cause, the category that they imply, and what they mean in English and in Chinese.
/// The first match counts.
#[rustfmt::skip]
const CAUSES: &[(&[&str], Option<Category>, &str, &str)] = &[
    (&["EADDRINUSE", "already in use", "BindException"], Some(Network),
        "Another process holds the port. Stop it or choose another port.",
        "端口已被其他进程占用。请停止该进程，或换一个端口。"),
    (&["ECONNREFUSED", "onnection refused", "ConnectionRefusedError"], Some(Network),
        "Nothing listens at that address. Start the service, or check the host and port.",
        "该地址上没有服务在监听。请启动服务，或检查主机和端口。"),
    (&["ENOTFOUND", "EAI_AGAIN", "UnknownHostException", "gaierror", "no such host"], Some(Network),
        "The host name does not resolve. Check its spelling and the network.",
        "主机名无法解析。请检查拼写和网络。"),
    (&["ECONNRESET", "onnection reset"], Some(Network),
        "The other side closed the connection. Its own log should say why.",
        "对方关闭了连接。原因应在对方的日志中。"),
    (&["ETIMEDOUT", "SocketTimeoutException", "ConnectTimeout", "ReadTimeout", "i/o timeout"], Some(Network),
        "The other side did not answer in time.",
        "对方没有及时响应。"),
    (&["CERTIFICATE_VERIFY_FAILED", "certification path", "self-signed certificate", "x509:"], Some(Network),
        "The server's certificate is not trusted here.",
        "服务器的证书在这里不受信任。"),
    (&["NOAUTH", "WRONGPASS"], Some(Database),
        "Redis rejected the password, or none was sent.",
        "Redis 拒绝了密码，或者没有发送密码。"),
    (&["Access denied for user", "password authentication failed"], Some(Database),
        "The database rejected the user name or password.",
        "数据库拒绝了用户名或密码。"),
    (&["Invalid bound statement"], Some(Database),
        "MyBatis found no SQL for the mapper method. Check the namespace, the id and the mapper locations.",
        "MyBatis 找不到该 mapper 方法的 SQL。请检查 namespace、id 和 mapper 文件的位置。"),
    (&["no getter for property", "Available parameters are"], Some(Database),
        "The SQL names a parameter that the mapper method does not pass. Check the name or add @Param.",
        "SQL 用到了 mapper 方法没有传入的参数。请检查参数名，或加上 @Param。"),
    (&["no such table", "no such column", "Unknown column", "UndefinedTable", "UndefinedColumn", "Table \"", "Table '", "relation \""], Some(Database),
        "The schema lacks what the query names. A migration may not have run.",
        "数据库中没有查询用到的表或列。可能有迁移尚未执行。"),
    (&["Duplicate entry", "duplicate key", "UNIQUE constraint", "Unique index"], Some(Database),
        "A row with that unique value exists already.",
        "已存在具有该唯一值的行。"),
    (&["Connection is not available", "QueuePool limit"], Some(Database),
        "The connection pool is exhausted, or the database is unreachable.",
        "连接池已耗尽，或者数据库无法访问。"),
    (&["NoUniqueBeanDefinition", "required a single bean"], Some(Configuration),
        "Several beans fit. Mark one @Primary or choose with @Qualifier.",
        "有多个 bean 符合条件。请给其中一个加上 @Primary，或用 @Qualifier 指定。"),
    (&["NoSuchBeanDefinition", "required a bean"], Some(Configuration),
        "Spring has no such bean. Annotate the class, or put its package under component scanning.",
        "Spring 中没有这个 bean。请给该类加上注解，或把它所在的包纳入组件扫描。"),
    (&["BeanCurrentlyInCreation", "form a cycle"], Some(Configuration),
        "These beans depend on each other. Break the cycle.",
        "这些 bean 相互依赖。请打破循环。"),
    (&["Could not resolve placeholder", "Failed to bind properties", "Failed to configure a DataSource", "ImproperlyConfigured"], Some(Configuration),
        "A setting is missing or has the wrong form.",
        "某项配置缺失，或格式不对。"),
    (&["HttpMessageNotReadable", "MethodArgumentTypeMismatch", "MissingServletRequestParameter", "MethodArgumentNotValid"], None,
        "The request does not fit the controller method's parameters.",
        "请求与控制器方法的参数不匹配。"),
    (&["Missing script"], Some(Configuration),
        "package.json has no script of that name.",
        "package.json 中没有这个名称的脚本。"),
    (&["ERESOLVE", "ResolutionImpossible", "failed to select a version"], Some(Dependency),
        "Two dependencies need versions that exclude each other.",
        "两个依赖要求的版本互相冲突。"),
    (&["Could not resolve dependencies", "Could not find artifact", "No matching distribution", "no matching package", "E404", "ETARGET"], Some(Dependency),
        "No configured source has that package in that version.",
        "已配置的源中都没有该包的这个版本。"),
    (&["ERR_REQUIRE_ESM", "import statement outside a module", "not defined in ES module scope"], Some(Configuration),
        "CommonJS and ES modules are mixed. Check \"type\" in package.json and the file's extension.",
        "CommonJS 与 ES 模块混用了。请检查 package.json 中的 \"type\" 和文件的扩展名。"),
    (&["ModuleNotFoundError", "No module named", "Cannot find module", "Cannot find package", "Can't resolve", "Could not resolve", "to resolve import", "no required module", "E0432"], Some(Dependency),
        "The import leads nowhere. Install the package or correct the path.",
        "找不到要导入的模块。请安装该包，或更正路径。"),
    (&["circular import", "import cycle"], None,
        "These modules import each other. Move what they share into a third.",
        "这些模块相互导入。请把共用的部分移到第三个模块。"),
    (&["ClassNotFoundException", "NoClassDefFoundError"], Some(Dependency),
        "The class is not on the class path.",
        "该类不在类路径中。"),
    (&["NoSuchMethodError", "UnsupportedClassVersionError"], Some(Dependency),
        "The code runs against another version than it was compiled for.",
        "代码运行时所用的版本与编译时的不同。"),
    (&["undefined reference", "undefined symbol", "Undefined symbols"], None,
        "The symbol is declared, but no linked file or library defines it.",
        "该符号已声明，但参与链接的文件和库都没有定义它。"),
    (&["multiple definition"], None,
        "Two object files define the symbol. A definition may be in a header.",
        "两个目标文件都定义了该符号。定义可能写在了头文件中。"),
    (&["OutOfMemoryError", "out of memory", "MemoryError", "bad_alloc"], Some(Memory),
        "The program ran out of memory.",
        "程序的内存耗尽了。"),
    (&["StackOverflowError", "RecursionError", "Maximum call stack", "stack overflow", "stack-overflow", "overflowed its stack"], None,
        "A recursion does not end, or goes too deep.",
        "递归没有终止，或者层数过深。"),
    (&["use-after-free", "double-free", "double free"], Some(Memory),
        "Memory was used or freed after it had been freed.",
        "内存在释放之后又被使用或再次释放。"),
    (&["buffer-overflow"], Some(Memory),
        "The access lies outside the buffer.",
        "访问超出了缓冲区的范围。"),
    (&["memory leaks"], Some(Memory),
        "Memory allocated here was never freed.",
        "这里分配的内存从未释放。"),
    (&["Segmentation fault", "SEGV"], Some(Memory),
        "The program used an invalid pointer.",
        "程序使用了无效的指针。"),
    (&["data race", "DATA RACE", "concurrent map"], None,
        "Two threads use the same memory without synchronisation.",
        "两个线程在没有同步的情况下使用同一块内存。"),
    (&["all goroutines are asleep"], None,
        "Every goroutine waits for another. Check channel sends, receives and locks.",
        "所有 goroutine 都在互相等待。请检查 channel 的收发和锁。"),
    (&["NullPointerException", "nil pointer", "properties of undefined", "properties of null", "'NoneType' object", "on a `None` value"], None,
        "A value that the code relies on is absent.",
        "代码依赖的某个值为空。"),
    (&["nil map"], None,
        "The map was declared but never made.",
        "该 map 已声明，但没有用 make 创建。"),
    (&["OutOfBounds", "IndexError", "out of range", "out of bounds"], None,
        "The index lies outside the collection.",
        "索引超出了集合的范围。"),
    (&["KeyError"], None,
        "The mapping has no such key.",
        "映射中没有这个键。"),
    (&["ZeroDivisionError", "by zero"], None,
        "The divisor is zero.",
        "除数为零。"),
    (&["JSONDecodeError", "JsonParseException", "not valid JSON", "in JSON at"], None,
        "The text is not valid JSON.",
        "这段文本不是有效的 JSON。"),
    (&["E0382"], None,
        "The value was moved. Borrow or clone it instead.",
        "该值已被移动。请改为借用或克隆。"),
    (&["E0499", "E0502"], None,
        "A mutable borrow overlaps another borrow.",
        "一个可变借用与另一个借用重叠。"),
    (&["command not found", "is not recognized as"], Some(Dependency),
        "The program is not installed, or not on PATH.",
        "该程序没有安装，或者不在 PATH 中。"),
    (&["ENOSPC", "No space left"], None,
        "The disk, or a limit on file watchers, is full.",
        "磁盘已满，或者文件监视的数量已达上限。"),
    (&["EACCES", "ermission denied", "AccessDeniedException"], None,
        "This user may not access that file or port.",
        "当前用户无权访问该文件或端口。"),
    (&["ENOENT", "o such file or directory", "FileNotFound", "NoSuchFileException"], None,
        "The path does not exist. A relative one depends on the working directory.",
        "该路径不存在。相对路径取决于工作目录。"),
];

/// Packages of exception types, most specific first.
const FRAMEWORKS: &[(&[&str], &str, Option<Category>)] = &[
    (&["ibatis", "mybatis"], "mybatis", Some(Database)),
    (&["redis", "lettuce"], "redis", Some(Database)),
    (&["java.sql.", "jdbc", "PSQLException", "hibernate"], "jdbc", Some(Database)),
    (&["sqlalchemy.", "sqlite3.", "psycopg", "pymysql."], "python", Some(Database)),
    (&["org.springframework.web."], "spring-mvc", None),
    (&["org.springframework."], "spring", None),
    (&["django."], "django", None),
];

/// The Chinese for a card's `explanation`.
pub fn explanation_in_chinese(english: &str) -> Option<&'static str> {
    CAUSES.iter().find(|cause| cause.2 == english).map(|cause| cause.3)
}

pub(crate) fn read(finding: &Finding) -> Reading {
    let Finding { tool, root, wrappers, .. } = finding;
    let words = format!("{root} {}", root.code.as_deref().unwrap_or_default());
    let known = CAUSES.iter().find(|(signs, ..)| contains_any(&words, signs));
    let kinds = || wrappers.iter().chain([root]).filter_map(|cause| cause.kind.as_deref());
    // Spring translates MyBatis's exception, and leaves only its message.
    let from_mybatis = wrappers.iter().any(|cause| cause.message.starts_with("### Error"));
    let kinds = || kinds().chain(from_mybatis.then_some("mybatis"));
    let framework = FRAMEWORKS
        .iter()
        .filter(|_| matches!(tool.language, Language::Java | Language::Python))
        .filter(|_| tool.category == Category::Runtime)
        .find(|(signs, ..)| kinds().any(|kind| contains_any(kind, signs)));
    // An assertion's message quotes values, which say nothing about its cause.
    let known = known.filter(|_| !contains_any(&words, &["Assertion", "expect(", "assertion "]));
    let category = known.and_then(|cause| cause.1).or(framework.and_then(|found| found.2));
    Reading {
        tool: framework.map_or(tool.name, |found| found.1),
        category: category.unwrap_or(tool.category),
        explanation: known.map(|cause| cause.2),
    }
}
