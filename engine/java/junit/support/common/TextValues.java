package procport.testing;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.util.ClassUtils;

/** Reads one value of a case from its text. */
public final class TextValues {

    private static final Map<String, Boolean> BOOLEANS = Map.of("1", true, "true", true, "0", false, "false", false);
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            Map.entry(String.class, text -> text),
            Map.entry(Object.class, text -> text),
            Map.entry(Boolean.class, text -> BOOLEANS.get(text).booleanValue()),
            Map.entry(Short.class, text -> number(text).shortValueExact()),
            Map.entry(Integer.class, text -> number(text).intValueExact()),
            Map.entry(Long.class, text -> number(text).longValueExact()),
            Map.entry(BigInteger.class, text -> number(text).toBigIntegerExact()),
            Map.entry(BigDecimal.class, TextValues::number),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(byte[].class, TextValues::bytes),
            Map.entry(UUID.class, UUID::fromString),
            Map.entry(LocalDate.class, LocalDate::parse),
            Map.entry(LocalTime.class, LocalTime::parse),
            Map.entry(LocalDateTime.class, text -> LocalDateTime.parse(isoTimestamp(text))),
            Map.entry(OffsetDateTime.class, TextValues::instant));

    private TextValues() {}

    /** A type that is not listed reads itself, with a static {@code parse}. */
    public static Object parse(String text, Class<?> type) throws ReflectiveOperationException {
        Function<String, Object> parser = PARSERS.get(ClassUtils.resolvePrimitiveIfNecessary(type));
        return parser == null ? type.getMethod("parse", String.class).invoke(null, text) : parser.apply(text);
    }

    private static BigDecimal number(String text) {
        return new BigDecimal(text.strip());
    }

    private static byte[] bytes(String text) {
        return text.matches("\\\\x\\p{XDigit}*") && text.length() % 2 == 0
                ? HexFormat.of().parseHex(text.substring(2))
                : text.getBytes(StandardCharsets.UTF_8);
    }

    private static String isoTimestamp(String text) {
        return text.contains(":") ? text.replaceFirst(" ", "T") : text + "T00:00";
    }

    private static OffsetDateTime instant(String text) {
        return text.matches(".*:.*[-+Z].*")
                ? OffsetDateTime.parse(isoTimestamp(text))
                : LocalDateTime.parse(isoTimestamp(text)).atOffset(ZoneOffset.UTC);
    }
}
