//! What all requests share.

use std::sync::Arc;

use http::pages;
use machine::Machine;

use crate::mcp_calls::McpCalls;
use crate::tickets::Tickets;
use crate::vendor_memories::VendorMemories;

pub(crate) struct Api {
    pub machine: Arc<Machine>,
    pub pages: pages::Config,
    pub tickets: Tickets,
    pub vendor_memories: VendorMemories,
    pub mcp_calls: McpCalls,
}

impl Api {
    pub fn new(machine: Arc<Machine>, pages: pages::Config) -> Self {
        Self {
            machine,
            pages,
            tickets: Tickets::default(),
            vendor_memories: VendorMemories::default(),
            mcp_calls: McpCalls::default(),
        }
    }
}
