//! Maintenance windows: when nodes may start to roll.

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, ToSpan};

use crate::api::node_group::{Day, Window};

const LONGEST: SignedDuration = SignedDuration::from_hours(168);

/// Reads a duration such as `14d`, `72h` or `1h30m`. A day is 24 hours.
pub fn parse_duration(text: &str) -> Result<SignedDuration, String> {
    let parsed = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let parsed = parsed.ok().filter(|duration| !duration.is_negative());
    parsed.ok_or_else(|| format!("{text:?} is not a duration: write days, hours and minutes, such as 14d or 1h30m"))
}

#[derive(Debug)]
pub struct Windows(Vec<Weekly>);

#[derive(Debug)]
struct Weekly {
    days: Vec<Weekday>,
    start: Time,
    duration: SignedDuration,
    zone: TimeZone,
}

impl Windows {
    /// An error starts with the path of the field below `spec`.
    pub fn parse(windows: &[Window]) -> Result<Self, String> {
        let parse =
            |(index, window)| Weekly::parse(window).map_err(|error| format!("upgrade.windows[{index}].{error}"));
        windows.iter().enumerate().map(parse).collect::<Result<_, _>>().map(Self)
    }

    /// When the next window opens; `None` while one is open, and where there are none.
    pub fn closed_until(&self, now: Timestamp) -> Option<Timestamp> {
        let openings =
            self.0.iter().flat_map(|window| window.openings_around(now).map(|start| (start, window.duration)));
        let first =
            openings.filter(|(start, duration)| now.duration_since(*start) < *duration).map(|(start, _)| start).min();
        first.filter(|start| *start > now)
    }
}

impl Weekly {
    fn parse(window: &Window) -> Result<Self, String> {
        let start = Time::strptime("%H:%M", &window.start)
            .map_err(|_| format!("start: {:?} is not a time of day such as \"02:00\"", window.start))?;
        let duration = parse_duration(&window.duration).map_err(|error| format!("duration: {error}"))?;
        if duration.is_zero() || duration > LONGEST {
            return Err(format!("duration: {:?} must be above zero and at most 168h", window.duration));
        }
        let zone = match window.time_zone.as_deref() {
            None => TimeZone::UTC,
            Some(name) => TimeZone::get(name)
                .ok()
                .filter(|zone| !zone.is_unknown())
                .ok_or_else(|| format!("timeZone: {name:?} is not an IANA time zone such as Europe/Stockholm"))?,
        };
        let days = window.days.iter().flatten().copied().map(weekday).collect();
        Ok(Self { days, start, duration, zone })
    }

    /// A start that daylight saving skips moves on by the gap; one that occurs twice is the first.
    fn openings_around(&self, now: Timestamp) -> impl Iterator<Item = Timestamp> {
        let today = self.zone.to_datetime(now).date();
        (-8..=8)
            .filter_map(move |offset: i32| today.checked_add(offset.days()).ok())
            .filter(|date| self.days.is_empty() || self.days.contains(&date.weekday()))
            .filter_map(|date| self.zone.to_timestamp(date.to_datetime(self.start)).ok())
    }
}

fn weekday(day: Day) -> Weekday {
    match day {
        Day::Mon => Weekday::Monday,
        Day::Tue => Weekday::Tuesday,
        Day::Wed => Weekday::Wednesday,
        Day::Thu => Weekday::Thursday,
        Day::Fri => Weekday::Friday,
        Day::Sat => Weekday::Saturday,
        Day::Sun => Weekday::Sunday,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn windows(days: &[Day], start: &str, duration: &str, zone: &str) -> Result<Windows, String> {
        let (start, duration) = (start.into(), duration.into());
        Windows::parse(&[Window { days: Some(days.to_vec()), start, duration, time_zone: Some(zone.into()) }])
    }

    fn closed_until(windows: &Windows, now: &str) -> Option<String> {
        windows.closed_until(now.parse().unwrap()).map(|time| time.to_string())
    }

    #[test]
    fn a_window_stays_open_across_midnight() {
        let saturday_night = windows(&[Day::Sat], "22:00", "4h", "UTC").unwrap();
        assert_eq!(closed_until(&saturday_night, "2026-01-03T21:59:59Z").unwrap(), "2026-01-03T22:00:00Z");
        assert_eq!(closed_until(&saturday_night, "2026-01-03T22:00:00Z"), None);
        assert_eq!(closed_until(&saturday_night, "2026-01-04T01:59:59Z"), None);
        assert_eq!(closed_until(&saturday_night, "2026-01-04T02:00:00Z").unwrap(), "2026-01-10T22:00:00Z");
    }

    #[test]
    fn a_window_keeps_its_local_start_and_its_length_when_the_clocks_change() {
        let sunday = windows(&[Day::Sun], "02:30", "1h", "Europe/Stockholm").unwrap();
        // 02:30 does not exist on 29 March, and occurs twice on 25 October.
        assert_eq!(closed_until(&sunday, "2026-03-28T12:00:00Z").unwrap(), "2026-03-29T01:30:00Z");
        assert_eq!(closed_until(&sunday, "2026-03-29T02:30:00Z").unwrap(), "2026-04-05T00:30:00Z");
        assert_eq!(closed_until(&sunday, "2026-10-24T12:00:00Z").unwrap(), "2026-10-25T00:30:00Z");
        assert_eq!(closed_until(&sunday, "2026-10-25T01:30:00Z").unwrap(), "2026-11-01T01:30:00Z");
    }

    #[test]
    fn a_day_is_24_hours() {
        for (text, hours) in
            [("14d", Some(336)), ("1d12h", Some(36)), ("99999h", Some(99999)), ("-1d", None), ("d", None)]
        {
            assert_eq!(parse_duration(text).ok(), hours.map(SignedDuration::from_hours), "{text}");
        }
    }

    #[test]
    fn a_mistake_names_its_field() {
        assert!(windows(&[], "2am", "1h", "UTC").unwrap_err().starts_with("upgrade.windows[0].start"));
        assert!(windows(&[], "02:00", "169h", "UTC").unwrap_err().starts_with("upgrade.windows[0].duration"));
        assert!(windows(&[], "02:00", "1h", "Europe/Stokholm").unwrap_err().starts_with("upgrade.windows[0].timeZone"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_window_opens_when_it_says_and_stays_open_as_long_as_it_says(
            day in prop::sample::select(vec![Day::Mon, Day::Thu, Day::Sat, Day::Sun]),
            zone in prop::sample::select(vec!["UTC", "America/Santiago", "Australia/Lord_Howe", "Europe/Stockholm"]),
            hour in 0..24, minutes in 1..6000i64, second in 1_700_000_000..1_900_000_000i64,
        ) {
            let windows = windows(&[day], &format!("{hour:02}:15"), &format!("{minutes}m"), zone).unwrap();
            let now = Timestamp::from_second(second).unwrap();
            if let Some(opens) = windows.closed_until(now) {
                prop_assert!(opens > now && opens.duration_since(now) <= SignedDuration::from_hours(169));
                prop_assert_eq!(opens.in_tz(zone).unwrap().weekday(), weekday(day));
                prop_assert_eq!(windows.closed_until(opens - 1.second()), Some(opens));
                prop_assert_eq!(windows.closed_until(opens), None);
                prop_assert_eq!(windows.closed_until(opens + (minutes * 60 - 1).seconds()), None);
                prop_assert!(windows.closed_until(opens + minutes.minutes()).is_some());
            }
        }

        #[test]
        fn any_text_is_read_or_refused(start in "[0-9:é -]{0,6}", duration in "[0-9hmsé.-]{0,22}") {
            if let Ok(windows) = windows(&[], &start, &duration, "UTC") {
                let now = Timestamp::UNIX_EPOCH;
                prop_assert!(windows.closed_until(now).is_none_or(|opens| opens <= now + 24.hours()));
            }
        }
    }
}
