//! What came of a call to an application. A D-Bus error may speak of the object, the application or only the bus.

use std::io;

use model::{Error, Result};

const DBUS_ERROR: &str = "org.freedesktop.DBus.Error.";

#[derive(Debug)]
pub(crate) enum Reply<T> {
    Answer(T),
    /// The object is gone, lacks the interface, or has an objection of its toolkit's own.
    Refused,
    /// The application had gone, so the call never reached it.
    WasGone,
    /// The application got the call and ended before it answered, as after Quit.
    WentAway,
    /// The call did not reach the application, for a cause that says nothing about the object.
    NotSent(Error),
    /// The call left, and nobody knows what it did.
    Unanswered(Error),
}

pub(crate) fn bus_failure(cause: impl std::fmt::Display) -> Error {
    Error::unavailable("accessibilityBus").also(format!("({cause})"))
}

/// Whether the bus gave up on a call. It says the same of an application that has left and of one that is silent.
pub(crate) fn is_no_reply(error: &zbus::Error) -> bool {
    standard_name(error) == Some("NoReply")
}

fn standard_name(error: &zbus::Error) -> Option<&str> {
    let zbus::Error::MethodError(name, ..) = error else { return None };
    name.strip_prefix(DBUS_ERROR)
}

impl<T> Reply<T> {
    /// `is_direct` says that the call went to the application's own socket, and not through the bus.
    pub fn of_error(error: &zbus::Error, is_direct: bool) -> Self {
        match error {
            zbus::Error::MethodError(..) => match standard_name(error) {
                Some("ServiceUnknown" | "NameHasNoOwner") => Self::WasGone,
                Some("LimitsExceeded" | "NoMemory" | "AccessDenied") => Self::NotSent(bus_failure(error)),
                Some("NoReply" | "Timeout" | "TimedOut" | "Disconnected") => Self::Unanswered(bus_failure(error)),
                _ => Self::Refused,
            },
            zbus::Error::InputOutput(cause) => match (is_direct, is_failed_write(cause)) {
                (true, true) => Self::WasGone,
                (true, false) => Self::WentAway,
                (false, true) => Self::NotSent(bus_failure(error)),
                (false, false) => Self::Unanswered(bus_failure(error)),
            },
            // It answered with another type than the interface has.
            zbus::Error::Variant(_) => Self::Refused,
            _ => Self::Unanswered(bus_failure(error)),
        }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Reply<U> {
        match self {
            Self::Answer(value) => Reply::Answer(convert(value)),
            Self::Refused => Reply::Refused,
            Self::WasGone => Reply::WasGone,
            Self::WentAway => Reply::WentAway,
            Self::NotSent(error) => Reply::NotSent(error),
            Self::Unanswered(error) => Reply::Unanswered(error),
        }
    }

    /// `None` if the object refuses, or if it or its application has gone.
    pub fn value(self) -> Result<Option<T>> {
        match self {
            Self::Answer(value) => Ok(Some(value)),
            Self::Refused | Self::WasGone | Self::WentAway => Ok(None),
            Self::NotSent(error) | Self::Unanswered(error) => Err(error),
        }
    }
}

/// Only the kernel's own EPIPE: zbus makes up an error of the same kind when the socket closes under a waiting call.
fn is_failed_write(error: &io::Error) -> bool {
    rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::PIPE)
}

#[cfg(test)]
mod tests {
    use model::Code;
    use zbus::Message;

    use super::*;

    fn reply_to(name: &str) -> Reply<()> {
        let call = Message::method_call("/object", "Method").unwrap().build(&()).unwrap();
        let error = Message::error(&call.header(), name).unwrap().build(&"why").unwrap();
        Reply::of_error(&error.into(), false)
    }

    #[test]
    fn only_a_refusal_or_a_departure_reads_as_nothing() {
        for name in ["UnknownMethod", "UnknownInterface", "UnknownObject", "UnknownProperty", "Failed"] {
            assert!(matches!(reply_to(&format!("{DBUS_ERROR}{name}")), Reply::Refused), "{name}");
        }
        assert!(matches!(reply_to("org.gtk.GDBus.UnmappedGError.Code15"), Reply::Refused));
        assert!(matches!(reply_to(&format!("{DBUS_ERROR}ServiceUnknown")), Reply::WasGone));
        for name in ["LimitsExceeded", "NoReply", "Disconnected"] {
            assert_eq!(reply_to(&format!("{DBUS_ERROR}{name}")).value().unwrap_err().code, Code::Unavailable, "{name}");
        }
    }

    #[test]
    fn a_closed_socket_is_a_departure_only_if_it_is_the_applications() {
        let on_write = zbus::Error::from(io::Error::from(rustix::io::Errno::PIPE));
        let on_read = zbus::Error::from(io::Error::new(io::ErrorKind::BrokenPipe, "socket closed"));
        assert!(matches!(Reply::<()>::of_error(&on_write, true), Reply::WasGone));
        assert!(matches!(Reply::<()>::of_error(&on_read, true), Reply::WentAway));
        assert!(matches!(Reply::<()>::of_error(&on_write, false), Reply::NotSent(_)));
        assert!(matches!(Reply::<()>::of_error(&on_read, false), Reply::Unanswered(_)));
    }
}
