package procport.support;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.function.Supplier;

/** Conversions whose errors name the variable or column, in the server's words, for handlers that keep the message. */
public final class NamedCasts {

    private NamedCasts() {}

    public static Integer toTinyint(Object value, String target) {
        return into(target, () -> Casts.toTinyint(value));
    }

    public static Integer toSmallint(Object value, String target) {
        return into(target, () -> Casts.toSmallint(value));
    }

    public static Integer toMediumint(Object value, String target) {
        return into(target, () -> Casts.toMediumint(value));
    }

    public static Integer toInt(Object value, String target) {
        return into(target, () -> Casts.toInt(value));
    }

    public static Integer toUnsignedTinyint(Object value, String target) {
        return into(target, () -> Casts.toUnsignedTinyint(value));
    }

    public static Integer toUnsignedSmallint(Object value, String target) {
        return into(target, () -> Casts.toUnsignedSmallint(value));
    }

    public static Integer toUnsignedMediumint(Object value, String target) {
        return into(target, () -> Casts.toUnsignedMediumint(value));
    }

    public static Long toBigint(Object value, String target) {
        return into(target, () -> Casts.toBigint(value));
    }

    public static Long toUnsignedInt(Object value, String target) {
        return into(target, () -> Casts.toUnsignedInt(value));
    }

    public static Long toUnsignedBigint(Object value, String target) {
        return into(target, () -> Casts.toUnsignedBigint(value));
    }

    public static BigDecimal decimal(Object value, int precision, int scale, String target) {
        return into(target, () -> Casts.decimal(value, precision, scale));
    }

    public static String varchar(Object value, int length, String target) {
        return into(target, () -> TextCasts.varchar(value, length));
    }

    public static String copyVarchar(String value, int length, String target) {
        return into(target, () -> TextCasts.copyVarchar(value, length));
    }

    public static String fixedChar(Object value, int length, String target) {
        return into(target, () -> TextCasts.fixedChar(value, length));
    }

    public static LocalDate toDate(Object value, String target) {
        return into(target, () -> DateCasts.toDate(value));
    }

    public static LocalDateTime toDateTime(Object value, String target) {
        return into(target, () -> DateCasts.toDateTime(value));
    }

    public static LocalDateTime toDateTime(Object value, int digits, String target) {
        return into(target, () -> DateCasts.toDateTime(value, digits));
    }

    public static LocalDateTime toTimestamp(Object value, String target) {
        return into(target, () -> DateCasts.toTimestamp(value));
    }

    public static LocalDateTime toTimestamp(Object value, int digits, String target) {
        return into(target, () -> DateCasts.toTimestamp(value, digits));
    }

    private static <T> T into(String target, Supplier<T> conversion) {
        try {
            return conversion.get();
        } catch (RoutineException e) {
            String message = e.getMessage() + " for column '" + target + "' at row 1";
            throw new RoutineException(e.getSqlState(), e.getErrorCode(), message);
        }
    }
}
