/** Keeps the values that were last asked for. One that fails is forgotten, and so is one that `keeps` turns down. */
export class Recent<T> {
  readonly #values = new Map<string, Promise<T>>();

  constructor(
    private readonly most: number,
    private readonly keeps: (value: T) => boolean = () => true,
  ) {}

  async get(key: string, make: () => Promise<T>): Promise<T> {
    const making = this.#values.get(key) ?? make();
    this.#values.delete(key);
    this.#values.set(key, making);
    const [oldest] = this.#values.keys();
    if (oldest !== undefined && this.#values.size > this.most) this.#values.delete(oldest);
    try {
      const value = await making;
      if (!this.keeps(value)) this.#values.delete(key);
      return value;
    } catch (error) {
      this.#values.delete(key);
      throw error;
    }
  }
}
