//! Turns a shader's `mediump` arithmetic into real 16-bit arithmetic.
//!
//! `mediump` only marks instructions as `RelaxedPrecision`, which a driver may ignore. Rewriting
//! them in the SPIR-V, and not in the GLSL, lets any model run in 16 bits just as it is written.
//! Each result is widened again for whatever else reads it, and drivers drop the unread ones.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Op, Word};

/// The smallest 16-bit float that no device flushes to zero, and the largest.
const SMALLEST: f32 = 1.0 / 16384.0;
const LARGEST: f32 = 65504.0;

/// `spirv` with its relaxed arithmetic in 16 bits.
pub fn convert(spirv: &[u8]) -> Result<Vec<u8>> {
    let mut module = dr::load_bytes(spirv).map_err(|error| anyhow!("{error}"))?;
    let relaxed = Operand::Decoration(Decoration::RelaxedPrecision);
    let is_mark = |it: &Instruction| it.operands.contains(&relaxed);
    let marks = module.annotations.iter().filter(|it| is_mark(it));
    let mut converter = Converter {
        relaxed: marks.filter_map(|it| it.operands[0].id_ref_any()).collect(),
        type_of: module.all_inst_iter().filter_map(|it| it.result_id.zip(it.result_type)).collect(),
        narrow: HashMap::new(),
        globals: std::mem::take(&mut module.types_global_values),
        next_id: module.header.as_ref().context("the SPIR-V has no header")?.bound,
        code: Vec::new(),
    };
    module.annotations.retain(|it| !is_mark(it));
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.drain(..).for_each(|instruction| converter.rewrite(instruction));
        block.instructions.append(&mut converter.code);
    }
    module.types_global_values = converter.globals;
    module.header.iter_mut().for_each(|header| header.bound = converter.next_id);
    let float16 = vec![Operand::Capability(Capability::Float16)];
    module.capabilities.push(Instruction::new(Op::Capability, None, None, float16));
    Ok(bytemuck::cast_slice(&module.assemble()).to_vec())
}

struct Converter {
    relaxed: HashSet<Word>,
    type_of: HashMap<Word, Word>,
    /// For each value that was computed in 16 bits, the id that it has before it is widened.
    narrow: HashMap<Word, Word>,
    /// The module's types, constants and variables.
    globals: Vec<Instruction>,
    next_id: Word,
    /// The rewritten instructions of the current block.
    code: Vec<Instruction>,
}

impl Converter {
    fn rewrite(&mut self, mut instruction: Instruction) {
        if !self.should_narrow(&instruction) {
            return self.code.push(instruction);
        }
        for operand in &mut instruction.operands {
            if let Some(id) = operand.id_ref_any_mut().filter(|id| self.is_float(**id)) {
                *id = self.narrowed(*id);
            }
        }
        // A comparison gives a bool, which stays as it is.
        let Some(wide) = instruction.result_id.filter(|&id| self.is_float(id)) else {
            return self.code.push(instruction);
        };
        let (wide_type, narrow) = (self.type_of[&wide], self.new_id());
        instruction.result_type = Some(self.half_type(wide_type));
        instruction.result_id = Some(narrow);
        self.narrow.insert(wide, narrow);
        self.code.extend([instruction, conversion(wide_type, wide, narrow)]);
    }

    fn should_narrow(&self, instruction: &Instruction) -> bool {
        use Op::*;
        let Some(result) = instruction.result_id else { return false };
        let ids = instruction.operands.iter().filter_map(Operand::id_ref_any);
        let values = Vec::from_iter(ids.filter(|id| self.type_of.contains_key(id)));
        let floats = || values.iter().copied().filter(|&id| self.is_float(id));
        let all_floats = floats().count() == values.len();
        // Moving or comparing loses nothing, so it is narrowed where that spares a conversion.
        let is_narrow = |id: Word| self.narrow.contains_key(&id);
        let has_narrow_inputs = floats().any(is_narrow)
            && floats().all(|id| is_narrow(id) || self.constant(id).is_some());
        match instruction.class.opcode {
            FAdd | FSub | FMul | FDiv | FMod | FRem | FNegate | Dot | VectorTimesScalar
            | ExtInst => self.relaxed.contains(&result) && self.is_float(result) && all_floats,
            CompositeConstruct | CompositeExtract | VectorShuffle | Select => {
                self.is_float(result) && has_narrow_inputs
            }
            FOrdEqual | FUnordNotEqual | FOrdLessThan | FOrdGreaterThan | FOrdLessThanEqual
            | FOrdGreaterThanEqual => has_narrow_inputs,
            _ => false,
        }
    }

    /// The 16-bit form of the value `id`.
    fn narrowed(&mut self, id: Word) -> Word {
        if let Some(&narrow) = self.narrow.get(&id) {
            return narrow;
        }
        let (kind, source) = (self.half_type(self.type_of[&id]), self.within_range(id));
        let narrow = self.new_id();
        self.code.push(conversion(kind, narrow, source));
        narrow
    }

    /// The value `id`, or for a constant, the nearest that is neither 0 nor infinite in 16 bits.
    /// That is what keeps an epsilon such as 1e-12 doing its job.
    fn within_range(&mut self, id: Word) -> Word {
        let Some(mut constant) = self.constant(id).cloned() else { return id };
        for operand in &mut constant.operands {
            match operand {
                Operand::IdRef(component) => *component = self.within_range(*component),
                Operand::LiteralBit32(bits) if f32::from_bits(*bits) != 0.0 => {
                    let value = f32::from_bits(*bits);
                    *bits = value.abs().clamp(SMALLEST, LARGEST).copysign(value).to_bits();
                }
                _ => {}
            }
        }
        self.declare(constant.class.opcode, constant.result_type, constant.operands)
    }

    fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.iter().find(|it| it.result_id == Some(id))
    }

    fn constant(&self, id: Word) -> Option<&Instruction> {
        self.global(id).filter(|it| matches!(it.class.opcode, Op::Constant | Op::ConstantComposite))
    }

    /// Whether the value `id` is a 32-bit float, or a vector of them.
    fn is_float(&self, id: Word) -> bool {
        let mut kind = self.type_of.get(&id).and_then(|&kind| self.global(kind));
        if let Some(vector) = kind.filter(|it| it.class.opcode == Op::TypeVector) {
            kind = self.global(vector.operands[0].unwrap_id_ref());
        }
        kind.is_some_and(|it| {
            it.class.opcode == Op::TypeFloat && it.operands[0] == Operand::LiteralBit32(32)
        })
    }

    fn half_type(&mut self, wide: Word) -> Word {
        let half = self.declare(Op::TypeFloat, None, vec![Operand::LiteralBit32(16)]);
        match self.global(wide).filter(|it| it.class.opcode == Op::TypeVector) {
            Some(vector) => {
                let operands = vec![Operand::IdRef(half), vector.operands[1].clone()];
                self.declare(Op::TypeVector, None, operands)
            }
            None => half,
        }
    }

    /// The id of a type or a constant, which is added if the module lacks it.
    fn declare(&mut self, op: Op, kind: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_same = |it: &&Instruction| {
            (it.class.opcode, it.result_type, &it.operands) == (op, kind, &operands)
        };
        self.globals.iter().find(is_same).and_then(|it| it.result_id).unwrap_or_else(|| {
            let id = self.new_id();
            self.globals.push(Instruction::new(op, kind, Some(id), operands));
            id
        })
    }

    fn new_id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }
}

fn conversion(kind: Word, result: Word, source: Word) -> Instruction {
    Instruction::new(Op::FConvert, Some(kind), Some(result), vec![Operand::IdRef(source)])
}
