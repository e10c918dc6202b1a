// An uncompressed zip of dropped files, so that the server can read a folder as it reads any zip.

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

async function crc32(file) {
  let crc = ~0;
  const reader = file.stream().getReader();
  for (let chunk; !(chunk = await reader.read()).done; ) {
    for (const byte of chunk.value) crc = CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

const u16 = (value) => [value & 0xff, (value >>> 8) & 0xff];
const u32 = (value) => [...u16(value), ...u16(value >>> 16)];

export async function zip(entries) {
  const bodies = [], directory = [];
  let offset = 0;
  for (const { path, file } of entries) {
    const name = new TextEncoder().encode(path);
    // Version 2.0, UTF-8 names, stored, dated 1980-01-01.
    const facts = [20, 0x800, 0, 0, 33].flatMap(u16)
      .concat([await crc32(file), file.size, file.size].flatMap(u32), u16(name.length), u16(0));
    const header = [...u32(0x04034b50), ...facts, ...name];
    bodies.push(new Uint8Array(header), file);
    directory.push(...u32(0x02014b50), ...u16(20), ...facts, ...Array(10).fill(0), ...u32(offset), ...name);
    offset += header.length + file.size;
  }
  const end = [...u32(0x06054b50), ...[0, 0, entries.length, entries.length].flatMap(u16), ...u32(directory.length), ...u32(offset), 0, 0];
  return new Blob([...bodies, new Uint8Array(directory), new Uint8Array(end)]);
}
