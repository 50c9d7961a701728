//! A resolver for `.test` names.

use std::collections::HashMap;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use hickory_proto::op::{Message, ResponseCode};
use hickory_proto::rr::{RData, Record, RecordType};
use tokio::net::UdpSocket;

use crate::background::Background;

/// How a name answers. One that is not listed is NXDOMAIN.
#[derive(Clone, Debug)]
pub enum Name {
    Addresses(Vec<Ipv4Addr>),
    DualStack(Ipv4Addr, Ipv6Addr),
    /// For a name under `in-addr.arpa` or `ip6.arpa`.
    Pointer(&'static str),
    Servfail,
    Refused,
    Silent,
}

pub struct Dns {
    pub address: SocketAddr,
    _server: Background,
}

impl Dns {
    pub fn start(names: &[(&str, Name)]) -> Self {
        let names: HashMap<String, Name> =
            names.iter().map(|(name, answer)| ((*name).to_owned(), answer.clone())).collect();
        Self::answering(move |name| names.get(name).cloned())
    }

    /// `None` is NXDOMAIN.
    pub fn answering(mut look_up: impl FnMut(&str) -> Option<Name> + Send + 'static) -> Self {
        let socket = std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_nonblocking(true).unwrap();
        // Room for a burst, as a real resolver has.
        let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
        let address = socket.local_addr().unwrap();
        let _server = Background::run(async move {
            let (socket, mut buffer) = (UdpSocket::from_std(socket).unwrap(), [0; 1500]);
            while let Ok((len, client)) = socket.recv_from(&mut buffer).await {
                if let Some(answer) = answer(&mut look_up, &buffer[..len]) {
                    let _ = socket.send_to(&answer, client).await;
                }
            }
        });
        Self { address, _server }
    }
}

fn answer(look_up: &mut impl FnMut(&str) -> Option<Name>, packet: &[u8]) -> Option<Vec<u8>> {
    let mut message = Message::from_vec(packet).ok()?.into_response();
    let query = message.queries.first()?.clone();
    message.metadata.recursion_available = true;
    match &look_up(query.name().to_ascii().to_lowercase().trim_end_matches('.')) {
        None => message.metadata.response_code = ResponseCode::NXDomain,
        Some(Name::Servfail) => message.metadata.response_code = ResponseCode::ServFail,
        Some(Name::Refused) => message.metadata.response_code = ResponseCode::Refused,
        Some(Name::Silent) => return None,
        Some(Name::Addresses(addresses)) if query.query_type() == RecordType::A => {
            message.add_answers(addresses.iter().map(|&address| {
                Record::from_rdata(query.name().clone(), 60, RData::A(address.into()))
            }));
        }
        &Some(Name::DualStack(v4, v6)) => {
            let is_v4 = query.query_type() == RecordType::A;
            let address = if is_v4 { RData::A(v4.into()) } else { RData::AAAA(v6.into()) };
            message.add_answer(Record::from_rdata(query.name().clone(), 60, address));
        }
        Some(Name::Pointer(name)) => {
            let pointer = RData::PTR(hickory_proto::rr::rdata::PTR(name.parse().ok()?));
            message.add_answer(Record::from_rdata(query.name().clone(), 60, pointer));
        }
        Some(Name::Addresses(_)) => {}
    }
    message.to_vec().ok()
}
