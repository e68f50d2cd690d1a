package procport;

import java.util.Collection;
import java.util.Map;
import org.apache.ibatis.ognl.ObjectPropertyAccessor;
import org.apache.ibatis.ognl.OgnlContext;
import org.apache.ibatis.ognl.OgnlException;
import org.apache.ibatis.ognl.OgnlRuntime;
import org.apache.ibatis.reflection.MetaObject;
import org.apache.ibatis.reflection.wrapper.ObjectWrapper;
import org.apache.ibatis.reflection.wrapper.ObjectWrapperFactory;

/**
 * MyBatis follows a path such as {@code a.b.c} by reflection, through whatever objects it meets. What those are
 * is known only at run time, so this stops it at the first that is neither a value nor the project's own.
 */
final class ValuesOnly implements ObjectWrapperFactory {
    private static final ClassValue<Boolean> IS_PLAIN = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return type.isArray()
                    || Map.class.isAssignableFrom(type)
                    || Map.Entry.class.isAssignableFrom(type)
                    || Collection.class.isAssignableFrom(type)
                    || Allowed.isValue(type.getName())
                    || Allowed.libraryClass(type.getName()) == null;
        }
    };

    static {
        OgnlRuntime.setPropertyAccessor(Object.class, new ObjectPropertyAccessor() {
            @Override
            public Object getProperty(OgnlContext context, Object target, Object name) throws OgnlException {
                if (target != null && !IS_PLAIN.get(target.getClass())) {
                    throw refusal(target);
                }
                return super.getProperty(context, target, name);
            }
        });
    }

    @Override
    public boolean hasWrapperFor(Object object) {
        return !IS_PLAIN.get(object.getClass());
    }

    @Override
    public ObjectWrapper getWrapperFor(MetaObject metaObject, Object object) {
        throw refusal(object);
    }

    private static SecurityException refusal(Object object) {
        return new SecurityException(
                "refused: a mapper looks into a " + object.getClass().getName());
    }
}
