//! Whether a session may read or act in an application.

use std::collections::HashMap;
use std::time::Duration;

use protocol::people::{AccessType, Answer, ApprovalKind as Kind};
use tokio::time::Instant;

pub const BROWSER_CLASS: &str = "Chromium";
const HOUR: Duration = Duration::from_secs(3600);

/// Each list has window classes.
#[derive(Clone)]
pub struct Rules {
    pub access: AccessType,
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

pub struct Policy {
    pub rules: Rules,
    /// What was in front at each token's first call.
    pub first_apps: HashMap<String, Option<App>>,
}

/// An application. The clipboard and the shell have none, which is the default value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct App {
    /// The classes that its windows have or may have, most certain first.
    pub classes: Vec<String>,
    /// A window's instance, which rules may name too. Several applications can share one, so grants don't go by it.
    pub instance: String,
}

/// The answers that a session was given, oldest first.
#[derive(Default)]
pub struct Grants(Vec<Grant>);

struct Grant {
    approval: String,
    kind: Kind,
    app: App,
    answer: Answer,
    message: Option<String>,
    at: Instant,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Free,
    Ask,
    DeniedByRule,
    DeniedByPerson(Option<String>),
}

impl App {
    pub fn with_classes(classes: &[&str]) -> Self {
        Self { classes: classes.iter().map(|class| class.to_string()).collect(), ..Self::default() }
    }

    pub fn browser() -> Self {
        Self::with_classes(&[BROWSER_CLASS])
    }

    pub fn name(&self) -> Option<&str> {
        self.classes.first().map(String::as_str)
    }

    pub fn is(&self, other: &Self) -> bool {
        self == other || self.classes.iter().any(|class| has(&other.classes, class))
    }

    pub(crate) fn is_in(&self, rule: &[String]) -> bool {
        self.classes.iter().chain([&self.instance]).any(|name| has(rule, name))
    }
}

fn has(names: &[String], name: &str) -> bool {
    !name.is_empty() && names.iter().any(|each| each.trim().eq_ignore_ascii_case(name))
}

impl Grants {
    /// A second answer to one approval takes the place of the first.
    pub fn add(&mut self, approval: &str, kind: Kind, app: App, answer: Answer, message: Option<String>, at: Instant) {
        self.0.retain(|grant| {
            grant.approval != approval && !(grant.kind == kind && grant.answer == answer && grant.app == app)
        });
        self.0.push(Grant { approval: approval.into(), kind, app, answer, message, at });
    }
}

impl Grant {
    fn allows(&self, kind: Kind, app: &App, now: Instant) -> bool {
        let lasts = |hours| now.duration_since(self.at) < hours * HOUR;
        (self.kind == kind || matches!((self.kind, kind), (Kind::Act, Kind::Read) | (Kind::Shell, Kind::Files)))
            && match self.answer {
                Answer::Session => self.app.is(app),
                Answer::Hour => lasts(1),
                Answer::Day => lasts(24),
                Answer::Deny | Answer::Always => false,
            }
    }

    /// Who may not read may not act, since an act tells what it found.
    fn denies(&self, kind: Kind, app: &App) -> bool {
        self.answer == Answer::Deny
            && self.app.is(app)
            && (self.kind == kind || (self.kind, kind) == (Kind::Read, Kind::Act))
    }
}

impl Policy {
    pub fn new(rules: Rules) -> Self {
        Self { rules, first_apps: HashMap::new() }
    }

    /// False if every verdict is `Free`.
    pub fn can_refuse(&self) -> bool {
        self.rules.access != AccessType::Full || !self.rules.deny.is_empty()
    }

    pub fn judge(&self, owner: &str, grants: &Grants, kind: Kind, app: &App, now: Instant) -> Verdict {
        let Rules { access, allow, ask, deny } = &self.rules;
        let was_first = *access == AccessType::Permissive
            && self.first_apps.get(owner).into_iter().flatten().any(|first| first.is(app));
        match grants.0.iter().rfind(|grant| grant.denies(kind, app)) {
            _ if app.is_in(deny) => Verdict::DeniedByRule,
            _ if *access == AccessType::Full => Verdict::Free,
            Some(denial) => Verdict::DeniedByPerson(denial.message.clone()),
            None if grants.0.iter().any(|grant| grant.allows(kind, app, now)) => Verdict::Free,
            None if (app.is_in(allow) || was_first) && !app.is_in(ask) => Verdict::Free,
            None => Verdict::Ask,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KINDS: [Kind; 5] = [Kind::Read, Kind::Act, Kind::Clipboard, Kind::Shell, Kind::Files];

    fn app(kind: Kind, class: &str) -> App {
        if matches!(kind, Kind::Read | Kind::Act) {
            App { classes: vec![class.into()], ..App::default() }
        } else {
            App::default()
        }
    }

    #[test]
    fn nothing_is_free_without_a_reason_and_deny_always_wins() {
        let mut rng = fastrand::Rng::with_seed(9);
        let start = Instant::now();
        let classes = ["a", "B", "c"];
        for _ in 0..20_000 {
            let mut some =
                || classes.iter().filter(|_| rng.u8(..4) == 0).map(|class| class.to_uppercase()).collect::<Vec<_>>();
            let allow = some();
            let ask = some();
            let deny = some();
            let access = [AccessType::Full, AccessType::Asks, AccessType::Permissive][rng.usize(..3)];
            let mut policy = Policy::new(Rules { access, allow: allow.clone(), ask: ask.clone(), deny: deny.clone() });
            policy.first_apps.insert("t".into(), Some(app(Kind::Act, "a")));
            let mut pick = || (KINDS[rng.usize(..5)], classes[rng.usize(..3)]);
            let ((granted, granted_class), (kind, class)) = (pick(), pick());
            let answer = [Answer::Session, Answer::Deny, Answer::Hour, Answer::Day][rng.usize(..4)];
            let mut grants = Grants::default();
            let hours = [0, 2, 25][rng.usize(..3)];
            grants.add("1", granted, app(granted, granted_class), answer, None, start);

            let verdict = policy.judge("t", &grants, kind, &app(kind, class), start + hours * HOUR);
            let is_app = matches!(kind, Kind::Read | Kind::Act);
            let listed = |rule: &Vec<String>| is_app && rule.contains(&class.to_uppercase());
            let by_rule =
                !listed(&ask) && (listed(&allow) || (is_app && access == AccessType::Permissive && class == "a"));
            let by_answer = (granted == kind
                || [(Kind::Act, Kind::Read), (Kind::Shell, Kind::Files)].contains(&(granted, kind)))
                && match answer {
                    Answer::Session => !is_app || class == granted_class,
                    other => (other == Answer::Hour && hours < 1) || (other == Answer::Day && hours < 24),
                };
            assert_eq!(verdict == Verdict::DeniedByRule, listed(&deny));
            match verdict {
                Verdict::Free => assert!(access == AccessType::Full || by_rule || by_answer),
                Verdict::Ask => assert!(access != AccessType::Full && !by_rule && !by_answer),
                Verdict::DeniedByPerson(_) => assert!(answer == Answer::Deny && (!is_app || class == granted_class)),
                Verdict::DeniedByRule => {}
            }
        }
    }

    #[test]
    fn a_denial_outlasts_a_grant_for_every_application_until_it_is_taken_back() {
        let policy = Policy::new(Rules { access: AccessType::Asks, allow: vec![], ask: vec![], deny: vec![] });
        let mut grants = Grants::default();
        let now = Instant::now();
        let mail = app(Kind::Act, "mail");
        grants.add("1", Kind::Read, mail.clone(), Answer::Deny, Some("no".into()), now);
        grants.add("2", Kind::Act, app(Kind::Act, "editor"), Answer::Hour, None, now);
        assert_eq!(policy.judge("t", &grants, Kind::Act, &mail, now), Verdict::DeniedByPerson(Some("no".into())));
        grants.add("1", Kind::Read, mail.clone(), Answer::Session, None, now);
        assert_eq!(policy.judge("t", &grants, Kind::Act, &mail, now), Verdict::Free);
    }
}
