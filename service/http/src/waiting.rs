//! How a gateway tells a machine who waits for a lease, so that the clients of all gateways are served in order.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

pub const WAITING_HEADER: &str = "x-deskhand-waiting";

/// On a poll, it is about the gateway's oldest request that this machine would do for. On a request for a lease, it is
/// about that request, which then waits at the gateway and not at the machine.
pub struct Waiting {
    pub gateway: String,
    /// A length of time, since the two clocks may differ. `None` if nobody waits.
    pub waited: Option<Duration>,
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.gateway)?;
        self.waited.map_or(Ok(()), |waited| write!(f, " {}", waited.as_millis()))
    }
}

impl FromStr for Waiting {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (gateway, waited) = text.split_once(' ').map_or((text, None), |(gateway, ms)| (gateway, Some(ms)));
        let waited_ms = waited.map(str::parse::<u32>).transpose()?;
        Ok(Self { gateway: gateway.into(), waited: waited_ms.map(|ms| Duration::from_millis(ms.into())) })
    }
}
