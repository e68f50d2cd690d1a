package procport.support;

import java.sql.Array;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.List;
import org.apache.ibatis.type.BaseTypeHandler;
import org.apache.ibatis.type.JdbcType;

/** Carries the types that MyBatis has no handler for: arrays, composites, intervals, money and UUIDs. */
public class ValueHandler extends BaseTypeHandler<Object> {

    @Override
    public void setNonNullParameter(PreparedStatement statement, int index, Object value, JdbcType type)
            throws SQLException {
        write(statement, index, value);
    }

    @Override
    public Object getNullableResult(ResultSet result, String label) throws SQLException {
        return read(result, result.findColumn(label));
    }

    @Override
    public Object getNullableResult(ResultSet result, int column) throws SQLException {
        return read(result, column);
    }

    @Override
    public Object getNullableResult(CallableStatement statement, int column) throws SQLException {
        throw new SQLFeatureNotSupportedException("No mapper calls a stored routine");
    }

    static void write(PreparedStatement statement, int index, Object value) throws SQLException {
        if (value instanceof Number || value instanceof Boolean || value instanceof Temporal || value instanceof byte[]) {
            statement.setObject(index, value);
        } else {
            // Untyped text, which the server reads as whatever the statement needs there.
            statement.setObject(index, Texts.output(value), Types.OTHER);
        }
    }

    static Object read(ResultSet result, int column) throws SQLException {
        String text = result.getString(column);
        if (text == null) {
            return null;
        }
        if (result.getMetaData().getColumnType(column) == Types.ARRAY) {
            return elements(result.getArray(column));
        }
        return switch (result.getMetaData().getColumnTypeName(column)) {
            case "int2", "int4", "int8", "smallserial", "serial", "bigserial" -> result.getObject(column);
            case "numeric", "float4", "float8", "bool", "bytea", "uuid" -> result.getObject(column);
            case "date" -> result.getObject(column, LocalDate.class);
            case "time" -> result.getObject(column, LocalTime.class);
            case "timestamp" -> result.getObject(column, LocalDateTime.class);
            case "timestamptz" -> result.getObject(column, OffsetDateTime.class);
            case "interval" -> Interval.parse(text);
            case "money" -> Money.parse(text);
            default -> text;
        };
    }

    private static List<Object> elements(Array array) throws SQLException {
        List<Object> elements = new ArrayList<>();
        try (ResultSet rows = array.getResultSet()) {
            while (rows.next()) {
                elements.add(read(rows, 2));
            }
        }
        return elements;
    }
}
