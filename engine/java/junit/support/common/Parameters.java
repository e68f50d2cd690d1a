package procport.testing;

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

/** Turns a case's arguments into Java values. Nothing is rounded or cut: that is the method's job. */
final class Parameters {

    private static final Map<String, Boolean> BOOLEANS = Map.of("1", true, "true", true, "0", false, "false", false);
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            Map.entry(String.class, text -> text),
            Map.entry(Object.class, text -> text),
            Map.entry(Boolean.class, text -> BOOLEANS.get(text).booleanValue()),
            Map.entry(Short.class, text -> number(text).shortValueExact()),
            Map.entry(Integer.class, text -> number(text).intValueExact()),
            Map.entry(Long.class, text -> number(text).longValueExact()),
            Map.entry(BigInteger.class, text -> number(text).toBigIntegerExact()),
            Map.entry(BigDecimal.class, Parameters::number),
            Map.entry(Double.class, Double::valueOf),
            Map.entry(Float.class, Float::valueOf),
            Map.entry(byte[].class, Parameters::bytes),
            Map.entry(UUID.class, UUID::fromString),
            Map.entry(LocalDate.class, LocalDate::parse),
            Map.entry(LocalTime.class, LocalTime::parse),
            Map.entry(LocalDateTime.class, text -> LocalDateTime.parse(isoTimestamp(text))),
            Map.entry(OffsetDateTime.class, Parameters::instant));

    private Parameters() {}

    /** Arguments are taken in their order; their names are for the reader. */
    static List<Object> convert(Section arguments, List<Type> types) {
        return convertAll(new ArrayList<>(arguments.entries().values()), types);
    }

    private static List<Object> convertAll(List<?> values, List<Type> types) {
        if (values.size() != types.size()) {
            throw new IllegalArgumentException(
                    "%s has %d values, for %d parameters".formatted(values, values.size(), types.size()));
        }
        List<Object> converted = new ArrayList<>();
        for (int at = 0; at < types.size(); at++) {
            converted.add(convert(values.get(at), types.get(at)));
        }
        return converted;
    }

    private static Object convert(Object value, Type declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(
                ResolvableType.forType(declared).toClass());
        try {
            if (value == null) {
                return null;
            }
            if (value instanceof String text) {
                return PARSERS.containsKey(type)
                        ? PARSERS.get(type).apply(text)
                        : type.getMethod("parse", String.class).invoke(null, text);
            }
            if (type.isRecord()) {
                return record(value, type);
            }
            Type element = ((ParameterizedType) declared).getActualTypeArguments()[0];
            List<Object> elements = new ArrayList<>();
            ((List<?>) value).forEach(each -> elements.add(convert(each, element)));
            return elements;
        } catch (ReflectiveOperationException | RuntimeException unreadable) {
            throw new IllegalArgumentException(type.getSimpleName() + " cannot hold " + value, unreadable);
        }
    }

    /** From a list in the components' order, or a mapping by their names. */
    private static Object record(Object value, Class<?> type) throws ReflectiveOperationException {
        List<RecordComponent> components = Arrays.asList(type.getRecordComponents());
        List<?> values = value instanceof Map<?, ?> named
                ? components.stream().map(each -> named.get(each.getName())).toList()
                : (List<?>) value;
        List<Type> types =
                components.stream().map(RecordComponent::getGenericType).toList();
        Class<?>[] classes = components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new);
        return type.getDeclaredConstructor(classes)
                .newInstance(convertAll(values, types).toArray());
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
