package procport.support;

import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates to and from text, by the server's formats, such as {@code YYYY-MM-DD HH24:MI}. NULL in gives NULL out. */
public final class DateFormats {

    private static final String FIELDS =
            "HH24|HH12|HH|MI|SS|MS|US|AM|PM|YYYY|IYYY|YY|MONTH|MON|MM|DAY|DY|DDD|DD|ID|D|IW|WW|Q";
    private static final Pattern PRINTED = Pattern.compile(
            "\"([^\"]*)\"|(FM|fm)?(Month|Mon|Day|Dy|" + FIELDS + "|" + FIELDS.toLowerCase(Locale.ROOT) + ")");
    private static final Pattern READ = Pattern.compile("(YYYY|MM|DD|HH24|MI|SS)|.", Pattern.CASE_INSENSITIVE);
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d+");
    private static final int LONGEST_NAME = 9;

    private DateFormats() {}

    /** Names are English and padded to nine letters. FM before a field drops its padding. */
    public static String toChar(Temporal value, String format) {
        if (value == null) {
            return null;
        }
        LocalDateTime moment = Casts.toTimestamp(Dates.finite(value));
        return PRINTED.matcher(format)
                .replaceAll(part -> Matcher.quoteReplacement(
                        part.group(1) != null ? part.group(1) : printed(moment, part.group(3), part.group(2) == null)));
    }

    public static LocalDate toDate(String text, String format) {
        LocalDate date = text == null ? null : read(text, format).toLocalDate();
        if (date != null && !Dates.isInRange(date)) {
            throw new RoutineException("22008", "date out of range: \"" + text + "\"");
        }
        return date;
    }

    public static OffsetDateTime toTimestamptz(String text, String format) {
        return text == null ? null : Casts.toTimestamptz(Dates.checked(read(text, format)));
    }

    private static String printed(LocalDateTime moment, String written, boolean isPadded) {
        String field = written.toUpperCase(Locale.ROOT);
        return switch (field) {
            case "MONTH" -> named(moment.getMonth().name(), written, isPadded);
            case "MON" -> named(moment.getMonth().name().substring(0, 3), written, false);
            case "DAY" -> named(moment.getDayOfWeek().name(), written, isPadded);
            case "DY" -> named(moment.getDayOfWeek().name().substring(0, 3), written, false);
            case "AM", "PM" -> named(moment.getHour() < 12 ? "AM" : "PM", written, false);
            case "MS" -> digits(moment.getNano() / 1_000_000, 3);
            case "US" -> digits(moment.getNano() / 1000, 6);
            default -> digits(number(moment, field), isPadded ? width(field) : 1);
        };
    }

    private static int number(LocalDateTime moment, String field) {
        LocalDate date = moment.toLocalDate();
        return switch (field) {
            case "YYYY" -> Math.abs(DateParts.calendarField("year", date));
            case "YY" -> Math.abs(DateParts.calendarField("year", date)) % 100;
            case "IYYY" -> Math.abs(DateParts.calendarField("isoyear", date));
            case "Q" -> DateParts.calendarField("quarter", date);
            case "MM" -> date.getMonthValue();
            case "WW" -> (date.getDayOfYear() + 6) / 7;
            case "IW" -> DateParts.calendarField("week", date);
            case "DDD" -> date.getDayOfYear();
            case "DD" -> date.getDayOfMonth();
            case "D" -> DateParts.calendarField("dow", date) + 1;
            case "ID" -> date.getDayOfWeek().getValue();
            case "HH24" -> moment.getHour();
            case "MI" -> moment.getMinute();
            case "SS" -> moment.getSecond();
            default -> (moment.getHour() + 11) % 12 + 1;
        };
    }

    private static int width(String field) {
        return field.startsWith("HH") ? 2 : field.equals("ID") ? 1 : field.length();
    }

    private static String digits(int number, int width) {
        return String.format(Locale.ROOT, "%0" + width + "d", number);
    }

    /** The name, in the letter case in which its field is written. */
    private static String named(String name, String written, boolean isPadded) {
        String cased = Character.isLowerCase(written.charAt(0))
                ? Strings.lower(name)
                : Character.isLowerCase(written.charAt(1)) ? Strings.initcap(name) : name;
        return isPadded ? Strings.rpad(cased, LONGEST_NAME) : cased;
    }

    /** As lenient as the server: any separator matches any other, and fields missing at the end take defaults. */
    private static LocalDateTime read(String text, String format) {
        List<MatchResult> parts = READ.matcher(format).results().toList();
        Map<String, Integer> fields = new HashMap<>();
        String rest = text;
        // Blanks skipped beyond the format's own stand in for its next letters.
        int spare = 0;
        for (int index = 0; index < parts.size() && !rest.isEmpty(); index++) {
            String part = parts.get(index).group();
            boolean isField = parts.get(index).group(1) != null;
            if (isField || index == 0) {
                spare += blanks(rest);
                rest = rest.substring(blanks(rest));
            }
            if (isField) {
                boolean isFixed =
                        index + 1 < parts.size() && parts.get(index + 1).group(1) != null;
                String digits = leadingNumber(rest, part, isFixed);
                fields.put(part.toUpperCase(Locale.ROOT), parsed(digits, part));
                spare = blanks(rest.substring(digits.length()));
                rest = rest.substring(digits.length() + spare);
            } else if (part.matches("[\\p{Punct} ]")) {
                boolean isSeparator = rest.matches("(?s)[\\p{Punct}\\s].*");
                rest = rest.substring(isSeparator ? 1 : 0);
                spare -= isSeparator ? 0 : 1;
            } else if (spare > 0) {
                spare--;
            } else {
                rest = Strings.substring(rest, 2);
            }
        }
        return moment(fields, text);
    }

    private static int blanks(String text) {
        return text.length() - Strings.ltrim(text, " \t\r\n\f").length();
    }

    private static String leadingNumber(String text, String field, boolean isFixed) {
        int width = width(field.toUpperCase(Locale.ROOT));
        String start = new String(Bytes.substring(Bytes.utf8(text), 1, width), StandardCharsets.UTF_8);
        if (isFixed && Strings.octetLength(text) < width) {
            throw new RoutineException("22007", "source string too short for \"" + field + "\" formatting field");
        }
        Matcher number = NUMBER.matcher(isFixed ? start : text);
        if (isFixed ? !number.matches() : !number.lookingAt()) {
            throw new RoutineException("22007", "invalid value \"" + start + "\" for \"" + field + "\"");
        }
        return number.group();
    }

    private static int parsed(String digits, String field) {
        try {
            return Integer.parseInt(digits);
        } catch (NumberFormatException tooLarge) {
            throw new RoutineException("22008", "value for \"" + field + "\" in source string is out of range");
        }
    }

    private static LocalDateTime moment(Map<String, Integer> fields, String text) {
        int year = fields.getOrDefault("YYYY", 0);
        int month = fields.getOrDefault("MM", 0);
        int day = fields.getOrDefault("DD", 0);
        int hour = fields.getOrDefault("HH24", 0);
        int minute = fields.getOrDefault("MI", 0);
        int second = fields.getOrDefault("SS", 0);
        LocalDate date = Dates.dateOrNull(year < 0 ? year + 1 : year, month == 0 ? 1 : month, day == 0 ? 1 : day);
        if (date == null || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) {
            throw Errors.fieldOutOfRange(text);
        }
        return date.atTime(hour, minute, second);
    }
}
