package procport.support;

import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.apache.ibatis.type.BaseTypeHandler;
import org.apache.ibatis.type.JdbcType;

/** Binds a DOUBLE or a FLOAT. The driver writes minus zero as a decimal, and a decimal zero has no sign. */
public class SignedZeroHandler extends BaseTypeHandler<Object> {

    @Override
    public void setNonNullParameter(PreparedStatement statement, int index, Object value, JdbcType type)
            throws SQLException {
        statement.setObject(index, value.equals(-0.0) || value.equals(-0.0f) ? "-0" : value);
    }

    @Override
    public Object getNullableResult(ResultSet row, String column) throws SQLException {
        return row.getObject(column);
    }

    @Override
    public Object getNullableResult(ResultSet row, int column) throws SQLException {
        return row.getObject(column);
    }

    @Override
    public Object getNullableResult(CallableStatement call, int column) throws SQLException {
        return call.getObject(column);
    }
}
