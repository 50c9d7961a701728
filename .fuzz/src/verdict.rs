use gatepost_evidence::{Exchange, FileKind, Hop, Probe, Response, State};

const STATUSES: [u16; 8] = [200, 206, 301, 403, 404, 429, 500, 503];

/// The first byte chooses a status and whether there was a redirect. A tab parts the file's body from its control's.
pub fn verdict(bytes: &[u8]) {
    let Some((&choice, rest)) = bytes.split_first() else { return };
    let status = STATUSES[usize::from(choice % 8)];
    let (headers, bodies) = crate::headers_and_body(rest);
    let mut bodies = bodies.splitn(2, |&byte| byte == b'\t');
    let (body, control) = (bodies.next().unwrap_or_default(), bodies.next());
    let exchange = |name: &str, body: &[u8]| {
        let url = crate::page_url().join(name).unwrap();
        let hop = Hop { url: url.clone(), status: 302, target: Some(url.clone()) };
        let response =
            Response::new(url.clone(), status, headers.iter().copied().collect(), body.into());
        Exchange {
            hops: Vec::from_iter((choice & 8 > 0).then_some(hop)),
            ..Exchange::answered(Probe::request(url), response)
        }
    };
    for kind in [FileKind::Robots, FileKind::Llms, FileKind::LlmsFull] {
        let mut probe = Probe::new(kind, exchange(kind.file_name(), body));
        let alone = probe.verdict();
        assert!(!alone.is_present() || status < 300);
        assert!(alone.state != State::Absent || status < 300 || status == 404);

        // A control can only take a file away.
        probe.control = control.map(|body| exchange("madeupname.txt", body));
        assert!(alone.is_present() || probe.verdict() == alone);
    }
}
