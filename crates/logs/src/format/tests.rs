use gatepost_crawlers::Registry;

use super::*;
use crate::entry::bare_host;
use crate::proxy::client_of;

/// 2026-05-04T08:30:15Z
const TIME: i64 = 1_777_883_415;
const AGENT: &str = r#"Mozilla/5.0 (compatible; "Q" GPTBot/1.4)"#;

fn read(settings: &LogSettings, log: &str) -> Option<(LogFormat, String)> {
    let mut parser = LineParser::new(settings);
    let (directive, line) = log.rsplit_once('\n').unwrap_or(("", log));
    parser.read_directive(directive);
    let line = without_docker(line);
    let (format, entry) = parser.parse(&line)?;
    let LogEntry { time, method, target, status, bytes, referer, agent, .. } = &entry;
    let client = client_of(&entry, settings).map(|address| address.to_string()).unwrap_or_default();
    Some((
        format,
        format!(
            "{}|{client}|{}|{method}|{target}|{status}|{bytes}|{referer}|{agent}",
            time - TIME,
            bare_host(&entry.host)
        ),
    ))
}

fn plain() -> LogSettings {
    LogSettings::new(Registry::builtin())
}

#[test]
fn every_format_gives_the_same_request() {
    let tail = r#""GET /a%20b?c=d HTTP/1.1" 200 51 "https://r.test/" "Mozilla/5.0 (compatible; \"Q\" GPTBot/1.4)""#;
    let combined = format!("192.0.2.4 - - [04/May/2026:10:30:15 +0200] {tail}");
    let haproxy = r#"192.0.2.4:40112 [04/May/2026:08:30:15.020] in~ out/a 0/-1/1/1/2 200 +51 - - ---- 1/1/0/0/0 0/0 {s.test|https://r.test/|Mozilla/5.0 (compatible; #22Q#22 GPTBot/1.4)} {text/html} "GET /a%20b?c=d HTTP/1.1""#;
    let agent = serde_json::to_string(AGENT).unwrap();
    let caddy = format!(
        r#"{{"ts":{TIME}.7,"request":{{"remote_ip":"10.0.0.1","client_ip":"192.0.2.4","method":"GET","host":"S.test:443","uri":"/a%20b?c=d","headers":{{"Status":["500"],"Referer":["https://r.test/"],"User-Agent":[{agent}]}}}},"size":51,"status":200,"resp_headers":{{"Date":["x"]}}}}"#
    );
    let cloudflare = |time: &str| {
        format!(
            r#"{{"ClientIP":"192.0.2.4","ClientRequestHost":"s.test","ClientRequestMethod":"GET","ClientRequestPath":"/a%20b","ClientRequestURI":"/a%20b?c=d","ClientRequestReferer":"https://r.test/","ClientRequestUserAgent":{agent},"EdgeResponseBytes":51,"EdgeResponseStatus":200,"OriginResponseStatus":0,"EdgeStartTimestamp":{time}}}"#
        )
    };
    let cloudfront = "2026-05-04 08:30:15 AMS1 51 192.0.2.4 GET d1.cdn.test /a%2520b 200 https://r.test/ Mozilla/5.0%2520(compatible;%2520%22Q%22%2520GPTBot/1.4) c=d - Hit id s.test https".replace(' ', "\t");
    let manager = r#"[04/May/2026:08:30:15 +0000] - 502, 200 200 - GET https s.test "/a%20b?c=d" [Client 192.0.2.4] [Length 51] [Gzip -] [Sent-to web] "Mozilla/5.0 (compatible; \x22Q\x22 GPTBot/1.4)" "https://r.test/""#.to_owned();
    for (format, host, log) in [
        (LogFormat::Combined, "", combined.clone()),
        (LogFormat::Combined, "", combined.replace(r#"\""#, r"\x22").replace("- - [", "- a [b] c [") + r#" "203.0.113.5" rt=0.1"#),
        (LogFormat::Combined, "", format!("May  4 08:30:15 web.lan nginx[12]: {combined}")),
        (LogFormat::Combined, "", format!("2026-05-04T08:30:15.1Z stdout F {combined}")),
        (LogFormat::Combined, "", serde_json::json!({ "log": format!("{combined}\n"), "stream": "stdout" }).to_string()),
        (LogFormat::Combined, "s.test", format!("s.test:443 {combined}")),
        (LogFormat::Combined, "s.test", combined.replace("GET /", "GET http://s.test/")),
        (LogFormat::Traefik, "", combined.replace(r#"\"Q\""#, r"\x22Q\x22") + r#" 7 "r@file" "http://198.51.100.5:80" 2ms"#),
        (LogFormat::Haproxy, "s.test", haproxy.to_owned()),
        (LogFormat::Haproxy, "s.test", format!("<134>May  4 08:30:15 lb haproxy[3]: {haproxy} 0/0/0/0/0 s.test/TLSv1.3")),
        (LogFormat::Caddy, "s.test", caddy.clone()),
        (LogFormat::Caddy, "s.test", format!("May 04 08:30:15 web caddy[9]: {caddy}")),
        (LogFormat::Cloudflare, "s.test", cloudflare(r#""2026-05-04T08:30:15Z""#)),
        (LogFormat::Cloudflare, "s.test", cloudflare(&format!("{TIME}999999999"))),
        (LogFormat::Cloudflare, "s.test", cloudflare(&TIME.to_string())),
        (LogFormat::Cloudflare, "s.test", cloudflare(&format!("{TIME}.0")).replace(":200,", ":200.0,").replace(":51,", ":51.00,")),
        (LogFormat::Caddy, "s.test", format!("2026/05/04 08:30:15.7\t\x1b[34mINFO\x1b[0m\thttp.log.access\thandled request\t{}", caddy.replace("ts", "t"))),
        (LogFormat::Caddy, "s.test", format!("May 04 09:00:00 web caddy[9]: {TIME}.7\tinfo\t{}", caddy.replace("ts", "t"))),
        (LogFormat::NginxProxyManager, "s.test", manager.clone()),
        (LogFormat::NginxProxyManager, "s.test", manager.replace("- 502, 200 200", "200").replace(" [Sent-to web]", "")),
        (LogFormat::Vercel, "s.test", format!(r#"{{"host":"d1.vercel.test","path":"/api/[x]","timestamp":1,"proxy":{{"timestamp":{TIME}000,"method":"GET","host":"s.test","path":"/a%20b?c=d","userAgent":[{agent}],"referer":"https://r.test/","statusCode":200,"clientIp":"192.0.2.4","responseByteSize":51}}}}"#)),
        (LogFormat::GoogleCloud, "s.test", format!(r#"{{"httpRequest":{{"requestMethod":"GET","requestUrl":"https://s.test/a%20b?c=d","status":200,"responseSize":"51","userAgent":{agent},"remoteIp":"192.0.2.4","referer":"https://r.test/"}},"timestamp":"2026-05-04T08:30:15.1Z"}}"#)),
        (LogFormat::Netlify, "s.test", format!(r#"{{"client_ip":"192.0.2.4","log_type":"traffic","method":"GET","referrer":"https://r.test/","response_size":51,"status_code":200,"timestamp":"2026-05-04T08:30:15Z","url":"https://s.test/a%20b?c=d","user_agent":{agent}}}"#)),
        (LogFormat::Fastly, "s.test", format!(r#"{{"timestamp":"2026-05-04T08:30:15+0000","client_ip":"192.0.2.4","host":"s.test","url":"/a%20b?c=d","request_method":"GET","request_referer":"https://r.test/","request_user_agent":{agent},"response_status":200,"response_body_size":51}}"#)),
        (LogFormat::Json, "s.test", format!(r#"{{"time":"2026-05-04T08:30:15+00:00","remote_addr":"192.0.2.4","bytes_sent":51,"status":200,"vhost":"s.test","path":"/a%20b","request_query":"c=d","method":"GET","http_referrer":"https://r.test/","http_user_agent":{agent}}}"#)),
        (LogFormat::Cloudfront, "s.test", cloudfront),
        (
            LogFormat::Iis,
            "s.test",
            "#Fields: time c-ip date s-ip cs-host cs-method cs-uri-stem cs-uri-query cs(User-Agent) cs(Referer) sc-status sc-bytes\n08:30:15 192.0.2.4 2026-05-04 10.0.0.1 s.test GET /a%20b c=d Mozilla/5.0+(compatible;+\"Q\"+GPTBot/1.4) https://r.test/ 200 51".to_owned(),
        ),
        (
            LogFormat::TraefikJson,
            "s.test",
            format!(r#"{{"ClientHost":"192.0.2.4, 10.0.0.1","DownstreamContentSize":51,"DownstreamStatus":200,"RequestHost":"s.test","RequestMethod":"GET","RequestPath":"/a%20b?c=d","time":"2026-05-04T08:31:00Z","StartUTC":"2026-05-04T08:30:15.645779561Z","request_Referer":"https://r.test/","request_User-Agent":{agent}}}"#),
        ),
        (
            LogFormat::Json,
            "",
            format!(r#"{{"date":"2026-05-04","time_local":"04/May/2026:08:30:15 +0000","remote_addr":"192.0.2.4","request":"GET /a%20b?c=d HTTP/2.0","status":"200","body_bytes_sent":"51","http_referer":"https://r.test/","http_user_agent":{agent}}}"#),
        ),
    ] {
        let expected = format!("0|192.0.2.4|{host}|GET|/a%20b?c=d|200|51|https://r.test/|{AGENT}");
        let settings = plain();
        assert_eq!(read(&settings, &log), Some((format, expected)), "{log}");
        // No cut of a line may panic.
        log.char_indices().for_each(|(end, _)| drop(read(&settings, &log[..end])));
    }
}

#[test]
fn a_load_balancer_logs_what_the_client_got() {
    let line = r#"h2 2026-05-04T08:30:15.1Z app/a/1 2001:db8::4:40112 - -1 -1 -1 503 - 90 51 "GET https://s.test:443?q HTTP/2.0" "CCBot/2.0" - - more"#;
    assert_eq!(
        read(&plain(), line),
        Some((LogFormat::Alb, "0|2001:db8::4|s.test|GET|/?q|503|51||CCBot/2.0".to_owned()))
    );
}

#[test]
fn odd_lines_are_requests_as_far_as_they_go() {
    for (rest, expected) in [
        (r#""" 400 - "-" "-""#, Some("||400|0||")),
        (r#""\x16\x03\xFF" 400 0 "-" "-""#, Some("||400|0||")),
        (r#""GET /\xc3\xa9 x" 200 1"#, Some("GET|/é x|200|1||")),
        (r#""GET / HTTP/1.1" 200 1 "-" "a"b" "c""#, Some(r#"GET|/|200|1||a"b"#)),
        (r#""GET / HTTP/1.1" 200 1 "-" "CCBot/2 (http:\"#, Some(r"GET|/|200|1||CCBot/2 (http:\")),
        (r#""GET / HTTP/1.1" 200"#, None),
        (r#""GET /cut"#, None),
    ] {
        let found = read(&plain(), &format!("192.0.2.4 - - [04/May/2026:08:30:15 +0000] {rest}"));
        assert_eq!(
            found.map(|(_, entry)| entry),
            expected.map(|rest| format!("0|192.0.2.4||{rest}")),
            "{rest}"
        );
    }
    for line in [
        r#"{"level":"info","ts":1777883415,"msg":"serving"}"#,
        r#"a - - [31/Feb/2026:08:30:15 +0000] "GET /" 200 1"#,
    ] {
        assert_eq!(read(&plain(), line), None);
    }
}

#[test]
fn haproxy_is_told_its_captures_and_its_zone() {
    let settings = LogSettings {
        captures: ["X-Tag", "user-agent", "X-Real-IP"].map(String::from).into(),
        real_ip: Some("x-real-ip".into()),
        utc_offset: Offset::constant(2),
        ..plain()
    };
    let line = r#"::1:5 [04/May/2026:10:30:15.0] a b/c 0/0/0/0/0 404 9 - - ---- 1/1/0/0/0 0/0 {Tag/1|a.b#7C|192.0.2.4} "<BADREQ>""#;
    assert_eq!(read(&settings, line).unwrap().1, "0|192.0.2.4||||404|9||a.b|");
}

#[test]
fn envoy_logs_the_forwarded_address_and_istio_the_peers() {
    let start = r#"[2026-05-04T08:30:15.310Z] "GET /a HTTP/2" 200 -"#;
    let end = r#"0 51 2 1 "10.0.0.9, 192.0.2.4" "CCBot/2.0 (x)" "id" "s.test" "10.0.2.1:80""#;
    for line in [
        format!("{start} {end}"),
        format!(
            r#"{start} via_upstream - "-" {} out|80 10.0.0.1:1 10.0.0.1:80 192.0.2.4:5 - default"#,
            end.replace("192", "198")
        ),
    ] {
        let expected = "0|192.0.2.4|s.test|GET|/a|200|51||CCBot/2.0 (x)".to_owned();
        assert_eq!(read(&plain(), &line), Some((LogFormat::Envoy, expected)), "{line}");
    }
}

#[test]
fn a_format_in_nginxs_syntax_reads_its_lines() {
    let time = "04/May/2026:08:30:15 +0000";
    for (format, line) in [
        (
            "log_format main '$remote_addr $time_local ' # it's short\n '$host $request $status $upstream_addr ${body_bytes_sent}B \"$http_user_agent\"';",
            format!(r#"web nginx: 192.0.2.4 {time} s.test GET /a?b HTTP/1.1 200 10.0.0.1:80, 10.0.0.2:80 : x 51B "A \x22B\x22""#),
        ),
        (
            r"$msec\t$remote_addr\t$request_method\t$scheme://$host$uri$is_args$args\t$status\t$bytes_sent\t$a$b\t$http_user_agent",
            format!("{TIME}.123\t192.0.2.4\tGET\thttps://s.test/a?b\t200\t51\txy\tA \\x22B\\x22"),
        ),
        (
            r#"log_format j escape=json '{"t":"$time_iso8601","u":"$http_user_agent","i":"$remote_addr","r":"$request","h":"$host","s":$status,"b":$bytes_sent}';"#,
            r#"{"t":"2026-05-04T08:30:15+00:00","u":"A \"B\"","i":"192.0.2.4","r":"GET /a?b HTTP/2.0","h":"s.test","s":200,"b":51}"#.to_owned(),
        ),
    ] {
        let settings = LogSettings { log_format: Some(format.to_owned()), ..plain() };
        let expected = r#"0|192.0.2.4|s.test|GET|/a?b|200|51||A "B""#.to_owned();
        assert_eq!(read(&settings, &line), Some((LogFormat::Custom, expected)), "{format}");
        line.char_indices().for_each(|(end, _)| drop(read(&settings, &line[..end])));
    }
    for (format, problem) in [
        ("%h %t", "no nginx variable"),
        ("$status", "no $time_local"),
        ("$msec $request", "no $status"),
        ("$msec $status$bytes_sent", "between $status and $bytes_sent"),
    ] {
        assert!(check_log_format(format).unwrap_err().to_string().contains(problem), "{format}");
    }
}

#[test]
fn named_json_keys_come_before_the_known_ones() {
    let named = "time=at,url=http.u,User_Agent=http.h.ua,status=res.code";
    let settings = LogSettings {
        json_fields: named.split(',').map(|it| it.parse().unwrap()).collect(),
        ..plain()
    };
    let line = format!(
        r#"{{"status":"ok","at":{TIME},"http":{{"u":"/a","h.ua":["CCBot"]}},"res.code":404,"client_ip":"192.0.2.4"}}"#
    );
    assert_eq!(read(&settings, &line).unwrap().1, "0|192.0.2.4|||/a|404|0||CCBot");
    assert!("ua=x".parse::<JsonField>().unwrap_err().contains("user-agent"));
}
