/** The parts of the ERP, with their Chinese names. A built-in that needs more than a Galaxy connection is in none. */
export const AREAS: Record<string, string> = {
  sales: '销售',
  purchasing: '采购',
  stock: '库存',
  finance: '财务',
  production: '生产',
  organisation: '组织',
};
