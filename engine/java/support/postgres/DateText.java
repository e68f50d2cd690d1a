package procport.support;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes dates and times as the server does with DateStyle {@code ISO, MDY}. */
final class DateText {

    private static final String MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec";
    private static final String MONTH = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
            + "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
    private static final String DATE = "(?<date>\\d{1,7}(?<mark>[-/.])\\d\\d?\\k<mark>\\d{1,7}|\\d{8}|\\d{6}" + "|(?:"
            + MONTH + ")[- ]+\\d\\d?[-, ]+\\d{2,4}|\\d{1,4}[- ]+(?:" + MONTH + ")[-, ]+\\d{1,4})";
    private static final String TIME =
            "(?<hour>\\d{1,9}):(?<minute>\\d\\d?)(?::(?<second>\\d\\d?)(?<fraction>\\.\\d+)?)?(?: *(?<half>[ap]m))?(?:"
                    + " *(?<zone>z|utc|gmt|[-+](?<zoneHour>\\d\\d?)(?::?(?<zoneMinute>\\d\\d))?))?";
    private static final Pattern MOMENT = Pattern.compile(DATE + "?(?:(?:^|\\s+|t)" + TIME + ")?(?<bc> bc)?");
    /** Text that is none of the forms above, and that the server might still read. */
    private static final Pattern READABLE_ELSEWHERE =
            Pattern.compile("(now|today|tomorrow|yesterday|allballs)\\b.*|j\\d+|\\d{6,}[ t]\\d+|\\d{4}[-.]\\d{3}"
                    + "|(?=\\p{ASCII}*$)((\\D*\\d+(?!\\d)){3}.*|(?=.*(" + MONTH + "))(\\D*\\d+(?!\\d)){2}.*)");

    private final String text;
    private final String type;
    private final Matcher parts;

    private DateText(String text, String type) {
        this.text = text;
        this.type = type;
        String lowered = text.trim().toLowerCase(Locale.ROOT);
        if (type.equals("time")) {
            lowered = lowered.replaceFirst("^(\\d\\d)(\\d\\d)(\\d\\d)([-+.][\\d:]+)?$", "$1:$2:$3$4")
                    .replaceFirst("^(\\d\\d)(\\d\\d)([-+][\\d:]+)?$", "$1:$2$3");
        }
        parts = MOMENT.matcher(lowered.equals("epoch") ? "1970-01-01 00:00z" : lowered);
        if (!parts.matches() && READABLE_ELSEWHERE.matcher(lowered).matches()) {
            throw Errors.unsupported("Reading \"" + text + "\" as " + type);
        }
        if (!parts.matches()) {
            throw Errors.invalidTime(type, text);
        }
    }

    static LocalDate parseDate(String text) {
        return isInfinity(text)
                ? infinity(text).toLocalDate()
                : new DateText(text, "date").startOfDay().toLocalDate();
    }

    static LocalTime parseTime(String text) {
        DateText read = new DateText(text, "time");
        if (read.parts.group("hour") == null || text.matches("(?i).*\\dt\\d.*|\\s*epoch\\s*")) {
            throw Errors.invalidTime("time", text);
        }
        if (read.parts.group("date") != null) {
            read.date();
        }
        read.zone();
        return Dates.timeOfDay(read.micros());
    }

    /** A zone in the text is ignored. */
    static LocalDateTime parseTimestamp(String text) {
        return isInfinity(text) ? infinity(text) : new DateText(text, "timestamp").timestamp();
    }

    static OffsetDateTime parseTimestamptz(String text) {
        if (isInfinity(text)) {
            return Dates.zoned(infinity(text), ZoneOffset.UTC);
        }
        DateText read = new DateText(text, "timestamp with time zone");
        return Dates.zoned(read.timestamp(), read.zone());
    }

    static String print(Temporal value) {
        if (value instanceof LocalTime time) {
            return Interval.clock(time.equals(LocalTime.MAX) ? Interval.DAY : time.getLong(ChronoField.MICRO_OF_DAY));
        }
        if (!value.isSupported(ChronoField.YEAR)) {
            return value.toString();
        }
        LocalDateTime moment = Casts.toTimestamp(value);
        if (Dates.isInfinite(moment.toLocalDate())) {
            return moment.getYear() > 0 ? "infinity" : "-infinity";
        }
        int year = moment.get(ChronoField.YEAR_OF_ERA);
        String text =
                String.format(Locale.ROOT, "%04d-%02d-%02d", year, moment.getMonthValue(), moment.getDayOfMonth());
        if (!(value instanceof LocalDate)) {
            text += " " + print(moment.toLocalTime());
        }
        if (value instanceof OffsetDateTime instant) {
            ZoneOffset offset = ZoneId.systemDefault().getRules().getOffset(instant.toInstant());
            text += offset.getId().replace("Z", "+00").replaceFirst(":00$", "");
        }
        return moment.getYear() > 0 ? text : text + " BC";
    }

    /** Of such as {@code .25}, or of null. */
    static long fractionMicros(String fraction) {
        return fraction == null ? 0 : (long) Math.rint(Double.parseDouble(fraction) * Interval.SECOND);
    }

    private static boolean isInfinity(String text) {
        return text.matches("(?i)\\s*[-+]?infinity\\s*");
    }

    private static LocalDateTime infinity(String text) {
        return text.contains("-") ? LocalDateTime.MIN : LocalDateTime.MAX;
    }

    private LocalDateTime timestamp() {
        return startOfDay().plus(micros(), ChronoUnit.MICROS);
    }

    /** The start of the day, once every part has been found valid. */
    private LocalDateTime startOfDay() {
        micros();
        zone();
        return date().atStartOfDay();
    }

    private LocalDate date() {
        if (parts.group("date") == null) {
            throw Errors.invalidTime(type, text);
        }
        String[] fields = parts.group("date")
                .replaceFirst("^(\\d\\d|\\d{4})(\\d\\d)(\\d\\d)$", "$1-$2-$3")
                .split("[-/., ]+");
        boolean isMonthNamedSecond = Character.isLetter(fields[1].charAt(0));
        if (parts.group("date").matches("\\d+|\\d{3}.*")) {
            return date(fields[0], fields[1], fields[2]);
        }
        return isMonthNamedSecond ? date(fields[2], fields[1], fields[0]) : date(fields[2], fields[0], fields[1]);
    }

    private LocalDate date(String year, String month, String day) {
        int number = Integer.parseInt(year);
        if (year.length() <= 2 && parts.group("bc") == null) {
            number += number < 70 ? 2000 : 1900;
        }
        LocalDate date = Dates.dateOrNull(
                parts.group("bc") == null ? number : 1 - number,
                Character.isLetter(month.charAt(0))
                        ? MONTHS.indexOf(month.substring(0, 3)) / 4 + 1
                        : Integer.parseInt(month),
                Integer.parseInt(day));
        if (date == null || number == 0) {
            throw Errors.fieldOutOfRange(text);
        }
        if (!Dates.isInRange(date)) {
            throw new RoutineException("22008", type.split(" ")[0] + " out of range: \"" + text + "\"");
        }
        return date;
    }

    private long micros() {
        int hour = number("hour");
        String half = parts.group("half");
        long micros = (half == null ? hour : hour % 12 + (half.equals("pm") ? 12 : 0)) * Interval.HOUR
                + number("minute") * Interval.MINUTE
                + number("second") * Interval.SECOND
                + fractionMicros(parts.group("fraction"));
        if (number("minute") > 59 || number("second") > 60 || micros > Interval.DAY || (half != null && hour > 12)) {
            throw Errors.fieldOutOfRange(text);
        }
        return micros;
    }

    private ZoneId zone() {
        if (parts.group("zone") == null) {
            return ZoneId.systemDefault();
        }
        if (number("zoneHour") > 15 || number("zoneMinute") > 59) {
            throw new RoutineException("22009", "time zone displacement out of range: \"" + text + "\"");
        }
        int sign = parts.group("zone").startsWith("-") ? -1 : 1;
        return ZoneOffset.ofHoursMinutes(sign * number("zoneHour"), sign * number("zoneMinute"));
    }

    private int number(String group) {
        return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
    }
}
