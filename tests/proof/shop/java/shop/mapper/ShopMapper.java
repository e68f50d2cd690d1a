package shop.mapper;

import java.math.BigDecimal;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import shop.model.Account;

@Mapper
public interface ShopMapper {
    int insert(String owner, BigDecimal balance);

    Integer idOf(String owner);

    List<Account> all();

    Account only();

    BigDecimal originalFee(BigDecimal amount);

    void archive();

    void readLost();
}
