package procport;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** Turns a case's values into a method's arguments. Nothing is rounded or cut: that is the method's job. */
final class Arguments {
    /** The parameter's Java type cannot hold the value. */
    static final class Unfit extends RuntimeException {
        // Of the outermost record, if the value was in one.
        String component = "";

        Unfit(JsonNode value, Class<?> type) {
            super("Java's " + type.getSimpleName() + " cannot hold " + value);
        }
    }

    private static final Map<String, Boolean> BOOLEANS = Map.of("1", true, "true", true, "0", false, "false", false);
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            Map.entry(String.class, text -> text),
            Map.entry(Object.class, text -> text),
            Map.entry(Boolean.class, text -> BOOLEANS.get(text).booleanValue()),
            Map.entry(Short.class, text -> number(text).shortValueExact()),
            Map.entry(Integer.class, text -> number(text).intValueExact()),
            Map.entry(Long.class, text -> number(text).longValueExact()),
            Map.entry(BigInteger.class, text -> number(text).toBigIntegerExact()),
            Map.entry(BigDecimal.class, Arguments::number),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(byte[].class, Arguments::bytes),
            Map.entry(UUID.class, UUID::fromString),
            Map.entry(LocalDate.class, LocalDate::parse),
            Map.entry(LocalTime.class, LocalTime::parse),
            Map.entry(LocalDateTime.class, text -> LocalDateTime.parse(isoTimestamp(text))),
            Map.entry(OffsetDateTime.class, Arguments::instant));

    private Arguments() {}

    static Object convert(JsonNode value, Type declared) {
        Class<?> type = ResolvableType.forType(declared).toClass();
        if (value.isNull() && !type.isPrimitive()) {
            return null;
        }
        try {
            if (value.isTextual()) {
                Function<String, Object> parser = PARSERS.get(ClassUtils.resolvePrimitiveIfNecessary(type));
                return parser == null
                        ? type.getMethod("parse", String.class).invoke(null, value.asText())
                        : parser.apply(value.asText());
            }
            if (value.isArray() && type == List.class && declared instanceof ParameterizedType list) {
                List<Object> elements = new ArrayList<>();
                value.forEach(element -> elements.add(convert(element, list.getActualTypeArguments()[0])));
                return elements;
            }
            if (type.isRecord() && value.size() == type.getRecordComponents().length) {
                return record(value, type);
            }
        } catch (Unfit inner) {
            throw inner;
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            throw new Unfit(value, type);
        }
        throw new Unfit(value, type);
    }

    /** From a list in the components' order, or an object by their names. */
    private static Object record(JsonNode value, Class<?> type) throws ReflectiveOperationException {
        RecordComponent[] components = type.getRecordComponents();
        Object[] values = new Object[components.length];
        for (int at = 0; at < values.length; at++) {
            String name = components[at].getName();
            try {
                JsonNode given = value.isArray() ? value.get(at) : value.required(name);
                values[at] = convert(given, components[at].getGenericType());
            } catch (Unfit unfit) {
                unfit.component = name;
                throw unfit;
            }
        }
        Constructor<?> constructor = type.getDeclaredConstructor(
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        return constructor.newInstance(values);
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
