//! Writes the TypeScript of requests, and of every type that they use.

use std::any::TypeId;
use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

/// The text of `ui/src/ipc.ts`, as it is gathered.
#[derive(Default)]
pub struct TypeScript {
    /// By the type's name in TypeScript.
    declarations: BTreeMap<String, Declaration>,
    requests: String,
}

struct Declaration {
    rust_type: TypeId,
    text: String,
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

impl TypeScript {
    /// Declares a type and all that it refers to, and gives its name in TypeScript.
    pub fn declare<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&config())
    }

    /// Adds a request. Each argument is a name and a type, and all types are as [`Self::declare`]
    /// named them.
    pub fn add_request(&mut self, name: &str, arguments: &[(&str, String)], answer: &str) {
        let fields: Vec<_> = arguments
            .iter()
            .map(|(name, type_name)| format!("{name}: {type_name}"))
            .collect();
        let parameter = if fields.is_empty() {
            String::new()
        } else {
            format!("args: {{ {} }}", fields.join(", "))
        };
        self.requests += &format!("  {name}: ({parameter}) => {answer};\n");
    }

    /// The declarations in alphabetical order, and then the type `Requests`.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for declaration in self.declarations.values() {
            text += &format!("{}\n\n", declaration.text);
        }
        text += &format!("export type Requests = {{\n{}}};", self.requests);
        text.lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }
}

impl TypeVisitor for TypeScript {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_ours = T::output_path().is_some();
        if is_ours {
            let name = T::ident(&config());
            let rust_type = TypeId::of::<T::WithoutGenerics>();
            if let Some(earlier) = self.declarations.get(&name) {
                assert!(
                    earlier.rust_type == rust_type,
                    "two types are both called {name}"
                );
                return;
            }
            let docs = T::docs().unwrap_or_default();
            let text = format!("{docs}export {}", T::decl(&config()));
            self.declarations
                .insert(name, Declaration { rust_type, text });
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
